package forager.query.session;

import forager.query.context.Execution;
import forager.query.context.Forecast;
import forager.query.context.Workspace;
import forager.query.insert.Insert;
import forager.query.parse.ParsedStatement;
import forager.query.select.Query;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import org.apache.hadoop.hive.ql.parse.HiveParser;
import org.jspecify.annotations.Nullable;

/** Parses a script's next statement on another core, and types it if it is a query. It goes by the text, which a SET may still change. */
final class Lookahead implements AutoCloseable {
    /** The tree of a statement takes far more memory than its text. */
    private static final int LONGEST = 100_000;

    /** The statement that is about to run, and the one after it. */
    private static final int KEPT = 2;

    /** @param query null if it is none, or if it could not be typed yet */
    private record Done(ParsedStatement statement, @Nullable Query query) {}

    private record Work(String text, Forecast forecast, ForkJoinTask<Done> task) {}

    private final Workspace workspace;
    private final Map<Statement, Work> started = new LinkedHashMap<>();

    Lookahead(Workspace workspace) {
        this.workspace = workspace;
    }

    void start(Statement statement) {
        if (started.containsKey(statement)) {
            return;
        }
        Substitution filled = new Substitution(statement, workspace);
        if (filled.text().length() > LONGEST) {
            return;
        }
        if (started.size() == KEPT) {
            Optional.ofNullable(started.remove(started.keySet().iterator().next()))
                    .ifPresent(old -> old.forecast().abandon());
        }
        Forecast forecast = new Forecast(workspace);
        started.put(
                statement,
                new Work(filled.text(), forecast, ForkJoinPool.commonPool().submit(() -> {
                    ParsedStatement parsed = filled.parse();
                    return new Done(parsed, typed(parsed, forecast));
                })));
    }

    private static @Nullable Query typed(ParsedStatement statement, Forecast forecast) {
        try {
            if (!forecast.knowsTables()
                    || statement.tree().getType() != HiveParser.TOK_QUERY
                    || Insert.isInsert(statement.tree())) {
                return null;
            }
            Dispatch.checkSupported(statement);
            return Query.compile(statement, statement.tree(), forecast);
        } catch (RuntimeException e) {
            // The statement before it may yet make its table. If not, it fails in its turn.
            return null;
        }
    }

    /** Gives the execution its parsed statement. Returns the typed query too, if all that it assumed still holds. */
    Optional<Query> finish(Statement statement, Substitution filled, Execution run) {
        Work work = started.remove(statement);
        if (work != null && work.text().equals(filled.text())) {
            work.task().quietlyJoin();
            if (work.task().isCompletedNormally()) {
                Done done = work.task().join();
                run.parsed(done.statement());
                return Optional.ofNullable(done.query())
                        .filter(query -> work.forecast().comesTrue(run.reads()));
            }
        } else if (work != null) {
            work.forecast().abandon();
        }
        run.parsed(filled.parse());
        return Optional.empty();
    }

    @Override
    public void close() {
        started.values().forEach(work -> work.forecast().abandon());
    }
}
