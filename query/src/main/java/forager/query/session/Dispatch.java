package forager.query.session;

import static java.util.Objects.requireNonNull;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_ALTERTABLE;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_ALTERVIEW;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_ANALYZE;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_CREATEDATABASE;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_CREATETABLE;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_CREATEVIEW;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_DESCDATABASE;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_DESCFUNCTION;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_DESCTABLE;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_DROPDATABASE;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_DROPTABLE;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_DROPVIEW;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_EXPLAIN;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_LOAD;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_MSCK;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_QUERY;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_SHOWCOLUMNS;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_SHOWDATABASES;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_SHOWFUNCTIONS;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_SHOWPARTITIONS;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_SHOWTABLES;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_SHOWVIEWS;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_SHOW_CREATETABLE;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_SHOW_TBLPROPERTIES;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_SWITCHDATABASE;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_TRUNCATETABLE;

import forager.core.batch.Batch;
import forager.core.type.Column;
import forager.query.analysis.Unsupported;
import forager.query.context.Execution;
import forager.query.context.Listing;
import forager.query.context.Result;
import forager.query.ddl.AlterTable;
import forager.query.ddl.CreateTable;
import forager.query.ddl.Databases;
import forager.query.ddl.Describe;
import forager.query.ddl.FunctionStatements;
import forager.query.ddl.Removal;
import forager.query.ddl.Repair;
import forager.query.ddl.Show;
import forager.query.ddl.Views;
import forager.query.function.CallLimits;
import forager.query.insert.Delete;
import forager.query.insert.Insert;
import forager.query.insert.LoadData;
import forager.query.parse.Ast;
import forager.query.parse.ParsedStatement;
import forager.query.select.Query;
import forager.query.select.ResultCursor;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.HiveParser;
import org.jspecify.annotations.Nullable;

/** Finds the code for a parsed statement. */
final class Dispatch {
    static final String READ_ONLY = "This session is read-only. It runs queries, EXPLAIN, SHOW, DESCRIBE, USE and SET.";

    private static final Map<Integer, BiFunction<Execution, ASTNode, Result>> READING = Map.ofEntries(
            Map.entry(TOK_EXPLAIN, Dispatch::explain),
            Map.entry(TOK_SWITCHDATABASE, done(Databases::use)),
            Map.entry(TOK_SHOWDATABASES, Show::databases),
            Map.entry(TOK_SHOWTABLES, Show::tables),
            Map.entry(TOK_SHOWVIEWS, Show::tables),
            Map.entry(TOK_SHOWCOLUMNS, Show::columns),
            Map.entry(TOK_SHOWFUNCTIONS, Show::functions),
            Map.entry(TOK_SHOWPARTITIONS, Show::partitions),
            Map.entry(TOK_SHOW_TBLPROPERTIES, Show::properties),
            Map.entry(TOK_SHOW_CREATETABLE, Show::createTable),
            Map.entry(TOK_DESCDATABASE, Describe::database),
            Map.entry(TOK_DESCTABLE, Describe::table),
            Map.entry(TOK_DESCFUNCTION, Describe::function));

    private static final Map<Integer, BiFunction<Execution, ASTNode, Result>> WRITING = Map.ofEntries(
            Map.entry(TOK_QUERY, Insert::run),
            Map.entry(HiveParser.TOK_DELETE_FROM, Delete::run),
            Map.entry(TOK_LOAD, done(LoadData::run)),
            Map.entry(TOK_CREATEDATABASE, done(Databases::create)),
            Map.entry(TOK_DROPDATABASE, done(Databases::drop)),
            Map.entry(TOK_CREATETABLE, CreateTable::run),
            Map.entry(TOK_CREATEVIEW, done(Views::create)),
            Map.entry(TOK_ALTERTABLE, done(AlterTable::run)),
            Map.entry(TOK_ALTERVIEW, done(AlterTable::run)),
            Map.entry(TOK_DROPTABLE, done(Removal::drop)),
            Map.entry(TOK_DROPVIEW, done(Removal::drop)),
            Map.entry(TOK_TRUNCATETABLE, done(Removal::truncate)),
            Map.entry(HiveParser.TOK_CREATEFUNCTION, done(FunctionStatements::create)),
            Map.entry(HiveParser.TOK_DROPFUNCTION, done(FunctionStatements::drop)),
            // Each statement reads the catalog's functions anew.
            Map.entry(HiveParser.TOK_RELOADFUNCTIONS, (run, tree) -> Listing.none()),
            Map.entry(TOK_MSCK, Repair::run),
            Map.entry(TOK_ANALYZE, done(Dispatch::analyze)));

    private Dispatch() {}

    static Result run(Execution run) {
        boolean served = run.workspace().options().restricted();
        return CallLimits.under(served ? new CallLimits(run.cancellation()) : null, () -> choose(run));
    }

    static void checkSupported(ParsedStatement statement) {
        int kind = statement.tree().getType();
        if (!READING.containsKey(kind) && !WRITING.containsKey(kind)) {
            throw Unsupported.statementKind(statement);
        }
        Unsupported.refuseIn(statement);
    }

    private static Result choose(Execution run) {
        ASTNode tree = run.statement().tree();
        BiFunction<Execution, ASTNode, Result> reading =
                tree.getType() == TOK_QUERY && !Insert.isInsert(tree) ? Dispatch::select : READING.get(tree.getType());
        if (reading == null) {
            checkUnrestricted(run, tree);
        }
        checkSupported(run.statement());
        return requireNonNull(reading != null ? reading : WRITING.get(tree.getType()))
                .apply(run, tree);
    }

    private static void analyze(Execution run, ASTNode tree) {
        run.notice("Forager keeps no statistics, so ANALYZE leaves "
                + run.table(Ast.at(Ast.at(tree, 0), 0)).name() + " as it is.");
    }

    private static void checkUnrestricted(Execution run, ASTNode tree) {
        if (run.workspace().options().restricted()) {
            throw run.error(tree, READ_ONLY);
        }
    }

    private static BiFunction<Execution, ASTNode, Result> done(BiConsumer<Execution, ASTNode> work) {
        return (run, tree) -> {
            work.accept(run, tree);
            return Listing.none();
        };
    }

    private static Result select(Execution run, ASTNode tree) {
        return select(run, Query.compile(run.statement(), tree, run.reads()));
    }

    static Result select(Execution run, Query query) {
        Query printed = (run.workspace().keepsInstants() ? query.keepingInstants() : query).printed();
        return new Streamed(printed.columns(), query.typeNames(), run.start(printed));
    }

    private record Streamed(List<Column> columns, List<String> typeNames, ResultCursor rows) implements Result {
        @Override
        public @Nullable Batch next() {
            return rows.next();
        }

        @Override
        public void close() {
            rows.close();
        }
    }

    private static Result explain(Execution run, ASTNode tree) {
        ASTNode query = Unsupported.explained(tree);
        if (Insert.isInsert(query)) {
            checkUnrestricted(run, tree);
        }
        return Listing.lines("explain", Insert.explain(run, query));
    }
}
