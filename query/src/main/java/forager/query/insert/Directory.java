package forager.query.insert;

import static org.apache.hadoop.hive.ql.parse.HiveParser.KW_LOCAL;

import forager.catalog.Catalog;
import forager.catalog.TableChange;
import forager.core.table.Database;
import forager.core.table.Format;
import forager.core.table.Location;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.core.type.Column;
import forager.formats.storage.Storage;
import forager.query.context.Execution;
import forager.query.context.Folders;
import forager.query.context.LockedTable;
import forager.query.context.StorageClauses;
import forager.query.parse.Ast;
import forager.query.select.Query;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.parse.ASTNode;

/** INSERT OVERWRITE DIRECTORY, which is written as a temporary table that lies there. */
final class Directory {
    private static final String DATABASE = "forager_directories";

    private Directory() {}

    static TableName newName() {
        return new TableName(DATABASE, "d" + UUID.randomUUID().toString().replace("-", ""));
    }

    static Location location(Execution run, ASTNode clause) {
        return run.location(Ast.at(clause, 0), Ast.child(clause, KW_LOCAL).isPresent());
    }

    /** Declares the table, once it is sure that the folder holds nothing but an earlier output. */
    static Table declare(Execution run, LockedTable target, ASTNode clause, Query query) {
        Location folder = location(run, clause);
        if (Folders.entry(folder).filter(entry -> !entry.isFolder()).isPresent()) {
            throw run.error(clause, folder + " is a file. Name a folder.");
        }
        new Folders(run.workspace(), null)
                .obstacle(folder)
                .or(() -> Folders.visible(folder).stream()
                        .filter(Storage.Entry::isFolder)
                        .findFirst()
                        .map(entry -> "holds the folder " + entry.location().name()))
                .ifPresent(reason -> {
                    throw run.error(
                            clause,
                            folder + " cannot be overwritten: it " + reason + ". Name a folder just for this output.");
                });
        List<Column> columns = IntStream.range(0, query.columns().size())
                .mapToObj(i -> new Column("_col" + i, query.columns().get(i).type()))
                .toList();
        Table table = new Table(
                target.name(),
                Table.Kind.EXTERNAL,
                columns,
                List.of(),
                folder,
                StorageClauses.of(run, clause, Format.TEXT.storage()),
                null,
                Map.of(),
                null);
        Catalog catalog = target.home().catalog();
        catalog.createDatabase(Database.in(target.home().path(), DATABASE));
        catalog.apply(TableChange.define(table));
        return table;
    }

    static void forget(LockedTable target) {
        target.home().catalog().apply(TableChange.drop(target.name()));
    }
}
