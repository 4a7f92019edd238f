package forager.catalog.state;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The runs that the store remembers. */
record History(Transactions transactions) {
    private static final int LONGEST_ERROR = 20_000;

    void record(TableRun run) {
        Json content = StoredForm.of(run);
        String error = run.error();
        if (error != null && error.length() > LONGEST_ERROR) {
            content.with("error", error.substring(0, LONGEST_ERROR) + "…");
        }
        transactions.write(connection -> Sql.execute(
                connection,
                "REPLACE INTO forager_runs (id, pipeline, target, started, content) VALUES (?, ?, ?, ?, ?)",
                Documents.key(run.id()),
                Documents.key(run.pipeline()),
                Documents.key(run.table()),
                TimeUnit.MICROSECONDS.convert(Duration.between(Instant.EPOCH, run.started())),
                content.toString()));
    }

    List<TableRun> latest(@Nullable String pipeline, @Nullable String table, int limit) {
        StringJoiner where = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
        List<Object> parameters = new ArrayList<>();
        if (pipeline != null) {
            where.add("pipeline = ?");
            parameters.add(Documents.key(pipeline));
        }
        if (table != null) {
            where.add("target = ?");
            parameters.add(Documents.key(table));
        }
        parameters.add(Math.max(0, limit));
        String sql = "SELECT content FROM forager_runs" + where + " ORDER BY started DESC, id DESC LIMIT ?";
        return transactions.read(connection -> Sql.column(connection, sql, parameters.toArray())).stream()
                .map(content -> StoredForm.run(Json.parse(content)))
                .toList();
    }
}
