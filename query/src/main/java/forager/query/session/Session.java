package forager.query.session;

import forager.core.Cancellation;
import forager.core.ForagerException;
import forager.core.StoreSettings;
import forager.core.batch.Batch;
import forager.core.commit.TableSnapshot;
import forager.core.table.Database;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.core.type.Column;
import forager.query.context.Execution;
import forager.query.context.Reads;
import forager.query.context.Result;
import forager.query.context.SessionOptions;
import forager.query.context.Workspace;
import forager.query.ddl.Removal;
import forager.query.function.Functions;
import forager.query.parse.Ast;
import forager.query.parse.ParsedStatement;
import forager.warehouse.Warehouse;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.hadoop.hive.ql.parse.HiveParser;
import org.jspecify.annotations.Nullable;

/**
 * A HiveQL session, with its own settings, current database and temporary tables. One thread at a time runs
 * statements, and any may cancel them. Sessions do not disturb each other, but they share the jars of ADD JAR.
 */
public final class Session implements AutoCloseable {
    private static final int LOOKAHEAD = 8;

    private final Workspace workspace;
    private final Consumer<String> notices;
    private final Lookahead ahead;
    private @Nullable Result open;
    private volatile @Nullable Execution current;
    private volatile boolean stopped;

    /**
     * Opens the warehouse when a statement needs it, and makes it only for one that writes.
     *
     * @param notices takes what the user should know besides results and errors
     */
    public Session(StoreSettings store, SessionOptions options, Consumer<String> notices) {
        workspace = new Workspace(store, options);
        ahead = new Lookahead(workspace);
        this.notices = notices;
    }

    /** Works on a warehouse that its caller has opened and recovered, and will close. */
    public Session(Warehouse warehouse, SessionOptions options, Consumer<String> notices) {
        workspace = new Workspace(warehouse, options);
        ahead = new Lookahead(workspace);
        this.notices = notices;
    }

    /** As SET does, but the value is taken as it is. A variable's name starts with {@code hivevar:}. */
    public void set(String name, String value) {
        workspace.settings().set(name, value);
    }

    /** What was set, by the names that {@link #set} takes. */
    public Map<String, String> settings() {
        return workspace.settings().all();
    }

    /** Makes a database the current one, whether or not it exists yet. */
    public void use(String database) {
        workspace.use(TableName.checked(database));
    }

    /**
     * Makes queries read a table from this snapshot, also through views, and even if the warehouse has no such table yet. They
     * take no lock on it. The caller closes the snapshot.
     */
    public void preview(TableSnapshot snapshot) {
        workspace.previews().put(snapshot.table().name(), snapshot);
    }

    /** Makes queries give the points in time that they only pass on as such, in UTC, and not as the session's clock shows them. */
    public void keepInstants() {
        workspace.keepInstants();
    }

    /** Makes the relative local paths of later statements start at this folder. */
    public void startPathsAt(Path folder) {
        workspace.startPathsAt(folder);
    }

    public String database() {
        return workspace.database();
    }

    public List<Database> databases() {
        return workspace.databases();
    }

    public List<TableName> tables(String database) {
        return workspace.liveTables(database);
    }

    /** For listings, which one damaged table must not stop: that one comes as its catalog sketches it, if at all. */
    public Optional<Table> table(TableName name) {
        try {
            return workspace.table(name);
        } catch (ForagerException e) {
            return workspace.entry(name);
        }
    }

    /**
     * Refuses a call of a function that is not built in, not permanent in any database, and not created by an earlier one of these
     * statements. They must have no variables.
     */
    public void checkFunctions(List<Statement> statements) {
        Set<String> known = new HashSet<>();
        for (Statement statement : statements) {
            if (ShellCommand.parse(statement.text()).isPresent()) {
                continue;
            }
            ParsedStatement parsed = new Substitution(statement, null).parse();
            if (parsed.tree().getType() == HiveParser.TOK_CREATEFUNCTION) {
                known.add(withoutDatabase(Ast.name(parsed.tree(), 0)));
            }
            Ast.tree(parsed.tree()).stream()
                    .flatMap(node -> Ast.calledName(node).stream())
                    .forEach(name -> {
                        String plain = withoutDatabase(Ast.name(name));
                        if (!Functions.isBuiltIn(Ast.name(name)) && !known.contains(plain)) {
                            workspace.functions().permanent().forEach(function -> known.add(function.name()));
                            if (!known.contains(plain)) {
                                throw parsed.error(
                                        name,
                                        Functions.whyMissing(Ast.name(name)).orElseThrow());
                            }
                        }
                    });
        }
    }

    private static String withoutDatabase(String function) {
        return function.substring(function.indexOf('.') + 1);
    }

    /** Says which statements will follow the next one, so that some of their work can be done beside it. */
    public void expect(List<Statement> later) {
        try {
            later.stream()
                    .limit(LOOKAHEAD)
                    .filter(statement -> ShellCommand.parse(statement.text()).isEmpty())
                    .findFirst()
                    .ifPresent(ahead::start);
        } catch (ForagerException e) {
            // A variable may yet be set. If not, the statement fails in its turn.
        }
    }

    /** Runs a text that holds exactly one statement. */
    public Result execute(String sql) {
        List<Statement> statements = Script.split(sql, "");
        if (statements.size() != 1) {
            throw ForagerException.invalid("Give one statement at a time. This text holds " + statements.size() + ".");
        }
        return execute(statements.get(0));
    }

    /**
     * Runs a statement, after closing the last one's result. A change is complete when this returns. A query does its
     * work as its rows are read, and holds off publishes to its tables until the last is read or the result is closed.
     */
    public Result execute(Statement statement) {
        closeResult();
        Execution run = new Execution(workspace, notices);
        current = run;
        if (stopped) {
            throw Cancellation.stopped();
        }
        try {
            open = new LockedResult(run(run, statement), run, statement);
            return open;
        } catch (ForagerException e) {
            run.reads().close();
            throw located(e, run, statement);
        } catch (RuntimeException | Error e) {
            run.reads().close();
            throw e;
        }
    }

    /** An error without a place of its own gets the statement's. */
    private static ForagerException located(ForagerException error, Execution run, Statement statement) {
        return run.cancellation().isRequested() || ParsedStatement.hasPosition(error)
                ? error
                : new ForagerException(
                        error.kind(), statement.error(0, error.getMessage()).getMessage(), error);
    }

    /** Releases the statement's read locks as soon as its last row is read, and adds its position to errors. */
    private record LockedResult(Result result, Execution run, Statement statement) implements Result {
        @Override
        public List<Column> columns() {
            return result.columns();
        }

        @Override
        public List<String> typeNames() {
            return result.typeNames();
        }

        @Override
        public OptionalLong rowsWritten() {
            return result.rowsWritten();
        }

        @Override
        public @Nullable Batch next() {
            try {
                Batch batch = result.next();
                if (batch == null) {
                    run.reads().close();
                }
                return batch;
            } catch (ForagerException e) {
                throw located(e, run, statement);
            }
        }

        @Override
        public void close() {
            try (Reads unused = run.reads()) {
                result.close();
            }
        }
    }

    private Result run(Execution run, Statement statement) {
        Substitution filled = new Substitution(statement, workspace);
        Optional<ShellCommand> command = ShellCommand.parse(filled.text());
        if (command.isPresent()) {
            return command.get().run(run);
        }
        return ahead.finish(statement, filled, run)
                .map(query -> Dispatch.select(run, query))
                .orElseGet(() -> Dispatch.run(run));
    }

    /** Makes the statement at work, or the reading of its rows, fail soon. A publish is undone or completed. */
    public void cancel() {
        Optional.ofNullable(current).ifPresent(Execution::cancel);
    }

    /** Cancels the statement at work and every later one. */
    public void stop() {
        stopped = true;
        cancel();
        // A function that cannot be interrupted, such as a runaway regular expression, must not hold off publishes.
        if (workspace.options().restricted()) {
            Optional.ofNullable(current).ifPresent(run -> run.reads().close());
        }
    }

    private void closeResult() {
        Result last = open;
        open = null;
        if (last != null) {
            last.close();
        }
    }

    @Override
    public void close() {
        try (workspace;
                ahead) {
            closeResult();
            // Temporary tables inside the scratch folder are deleted with it. Only those elsewhere need a drop.
            for (TableName name : workspace.temporaryTables()) {
                if (workspace
                        .table(name)
                        .filter(table -> !workspace.temporaryWarehouse().path().contains(table.location()))
                        .isPresent()) {
                    Removal.drop(new Execution(workspace, notices), name);
                }
            }
        }
    }
}
