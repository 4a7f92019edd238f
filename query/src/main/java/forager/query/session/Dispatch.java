package forager.query.session;

import static org.apache.hadoop.hive.ql.parse.HiveParser.KW_EXTENDED;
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
import forager.query.context.Execution;
import forager.query.context.Listing;
import forager.query.context.Result;
import forager.query.ddl.AlterTable;
import forager.query.ddl.CreateTable;
import forager.query.ddl.Databases;
import forager.query.ddl.Describe;
import forager.query.ddl.Removal;
import forager.query.ddl.Repair;
import forager.query.ddl.Show;
import forager.query.ddl.Views;
import forager.query.function.CallLimits;
import forager.query.insert.Insert;
import forager.query.insert.LoadData;
import forager.query.parse.Ast;
import forager.query.select.Query;
import forager.query.select.Rows;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.jspecify.annotations.Nullable;

/** Finds the code for a parsed statement. */
final class Dispatch {
    static final String READ_ONLY = "This session is read-only. It runs queries, EXPLAIN, SHOW, DESCRIBE, USE and SET.";

    private static final Pattern FIRST_WORDS = Pattern.compile(
            "(?i)(?:create|drop|alter|show|desc|describe)\\s+(?:(?:temporary|materialized|scheduled|resource)\\s+)?\\w+|\\w+");

    private Dispatch() {}

    static Result run(Execution run) {
        boolean served = run.workspace().options().restricted();
        return CallLimits.under(served ? new CallLimits(run.cancellation()) : null, () -> choose(run));
    }

    private static Result choose(Execution run) {
        ASTNode tree = run.statement().tree();
        return switch (tree.getType()) {
            case TOK_QUERY -> Insert.isInsert(tree) ? change(run, tree) : select(run, tree);
            case TOK_EXPLAIN -> explain(run, tree);
            case TOK_SWITCHDATABASE -> done(() -> Databases.use(run, tree));
            case TOK_SHOWDATABASES -> Show.databases(run, tree);
            case TOK_SHOWTABLES, TOK_SHOWVIEWS -> Show.tables(run, tree);
            case TOK_SHOWCOLUMNS -> Show.columns(run, tree);
            case TOK_SHOWFUNCTIONS -> Show.functions(run, tree);
            case TOK_SHOWPARTITIONS -> Show.partitions(run, tree);
            case TOK_SHOW_TBLPROPERTIES -> Show.properties(run, tree);
            case TOK_SHOW_CREATETABLE -> Show.createTable(run, tree);
            case TOK_DESCDATABASE -> Describe.database(run, tree);
            case TOK_DESCTABLE -> Describe.table(run, tree);
            case TOK_DESCFUNCTION -> Describe.function(run, tree);
            default -> change(run, tree);
        };
    }

    private static Result change(Execution run, ASTNode tree) {
        checkUnrestricted(run, tree);
        return switch (tree.getType()) {
            case TOK_QUERY -> Insert.run(run, tree);
            case TOK_LOAD -> done(() -> LoadData.run(run, tree));
            case TOK_CREATEDATABASE -> done(() -> Databases.create(run, tree));
            case TOK_DROPDATABASE -> done(() -> Databases.drop(run, tree));
            case TOK_CREATETABLE -> CreateTable.run(run, tree);
            case TOK_CREATEVIEW -> done(() -> Views.create(run, tree));
            case TOK_ALTERTABLE, TOK_ALTERVIEW -> done(() -> AlterTable.run(run, tree));
            case TOK_DROPTABLE, TOK_DROPVIEW -> done(() -> Removal.drop(run, tree));
            case TOK_TRUNCATETABLE -> done(() -> Removal.truncate(run, tree));
            case TOK_MSCK -> Repair.run(run, tree);
            case TOK_ANALYZE ->
                done(() -> run.notice("Forager keeps no statistics, so ANALYZE leaves "
                        + run.table(Ast.at(Ast.at(tree, 0), 0)).name() + " as it is."));
            default -> throw run.unsupported(tree, nameOf(run, tree));
        };
    }

    private static void checkUnrestricted(Execution run, ASTNode tree) {
        if (run.workspace().options().restricted()) {
            throw run.error(tree, READ_ONLY);
        }
    }

    private static Result done(Runnable work) {
        work.run();
        return Listing.none();
    }

    private static String nameOf(Execution run, ASTNode tree) {
        Matcher words = FIRST_WORDS.matcher(run.statement().textOf(tree));
        return words.find() ? words.group().toUpperCase(Locale.ROOT) : "this statement";
    }

    private static Result select(Execution run, ASTNode tree) {
        Query query = Query.compile(run.statement(), tree, run.reads());
        Query printed = query.printed();
        return new Streamed(printed.columns(), query.typeNames(), run.start(printed));
    }

    private record Streamed(List<Column> columns, List<String> typeNames, Rows rows) implements Result {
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
        ASTNode subject = Ast.at(tree, 0);
        for (ASTNode option : Ast.children(tree, 1)) {
            if (option.getType() != KW_EXTENDED) {
                throw run.unsupported(
                        option, "EXPLAIN " + run.statement().textOf(option).toUpperCase(Locale.ROOT));
            }
        }
        ASTNode query = subject.getType() == TOK_CREATETABLE ? Ast.last(subject) : subject;
        if (query.getType() != TOK_QUERY) {
            throw run.unsupported(subject, "EXPLAIN of " + nameOf(run, subject));
        }
        if (Insert.isInsert(query)) {
            checkUnrestricted(run, tree);
        }
        return Listing.lines("explain", Insert.explain(run, query));
    }
}
