package forager.query.insert;

import forager.core.batch.Batch;
import forager.core.batch.LongVector;
import forager.core.commit.CommitMetadata;
import forager.core.commit.DataFile;
import forager.core.commit.TableSnapshot;
import forager.query.context.Execution;
import forager.query.context.Listing;
import forager.query.context.LockedTable;
import forager.query.context.Result;
import forager.query.parse.Ast;
import forager.query.parse.ParsedStatement;
import forager.query.plan.RowIds;
import forager.query.select.Query;
import forager.query.select.ResultCursor;
import forager.warehouse.check.ManifestNotes;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.HiveParser;

/** DELETE FROM. A query finds the rows' positions, and the table's format either rewrites their files or lists them as deleted. */
public final class Delete {
    private Delete() {}

    public static Result run(Execution run, ASTNode statement) {
        try (LockedTable target = run.lock(Ast.at(statement, 0))) {
            if (!target.keepsSnapshots()) {
                throw run.error(
                        statement,
                        "Forager does not support DELETE for " + target.name()
                                + ", which is a Hive table or a view. Use INSERT OVERWRITE with the rows to keep.");
            }
            try (SnapshotWrite write = new SnapshotWrite(run, target, target.table())) {
                TableSnapshot base = write.base();
                // Deleting all rows, or WHERE false, tells pipelines that the table is meant to be as it then is.
                CommitMetadata accepted = ManifestNotes.settle(base.metadata());
                long rows = Ast.child(statement, HiveParser.TOK_WHERE)
                        .map(where -> write.delete(
                                find(run, base, Ast.at(statement, 0), where),
                                Ast.at(where, 0).getType() == HiveParser.KW_FALSE ? accepted : CommitMetadata.NONE))
                        .orElseGet(() -> write.empty(base.partitions(), accepted));
                run.notice("Deleted " + rows + (rows == 1 ? " row" : " rows") + " from " + target.name() + ".");
                return Listing.none();
            }
        }
    }

    private static Map<DataFile, BitSet> find(Execution run, TableSnapshot base, ASTNode name, ASTNode where) {
        RowIds ids = run.reads().numbering(base);
        // The statement's own nodes go into the query, so that errors point into its text.
        ASTNode query =
                ParsedStatement.parse("SELECT " + RowIds.COLUMN + " FROM t", "").tree();
        Ast.at(Ast.at(query, 0), 0).setChild(0, name);
        Ast.last(query).addChild(where);

        Map<DataFile, BitSet> rows = new LinkedHashMap<>();
        try (ResultCursor result = run.start(Query.compile(run.statement(), query, run.reads()))) {
            for (Batch batch = result.next(); batch != null; batch = result.next()) {
                LongVector found = (LongVector) batch.vector(0);
                for (int row = 0; row < batch.size(); ) {
                    long first = found.get(row);
                    BitSet positions = rows.computeIfAbsent(ids.fileOf(first), file -> new BitSet());
                    for (; row < batch.size() && RowIds.inSameFile(found.get(row), first); row++) {
                        positions.set(RowIds.positionOf(found.get(row)));
                    }
                }
            }
        }
        return rows;
    }
}
