package forager.server.http;

import com.sun.net.httpserver.HttpExchange;
import forager.core.ForagerException;
import forager.core.batch.Batch;
import forager.server.sql.Answer;
import forager.server.sql.Queries;
import forager.server.sql.ServedQuery;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Streams a query's rows. The status waits for the first of them, so most failures get one of their own. */
final class QueryEndpoint {
    private final Queries queries;
    private final long mostRows;
    private final Map<String, ServedQuery> named = new ConcurrentHashMap<>();

    QueryEndpoint(Queries queries, long mostRows) {
        this.queries = queries;
        this.mostRows = mostRows;
    }

    void cancel(String id) {
        Optional.ofNullable(named.get(id))
                .orElseThrow(() -> new Refusal(404, "No query with this id is running."))
                .cancel();
    }

    void answer(HttpExchange exchange) throws IOException {
        QueryRequest request = QueryRequest.read(exchange);
        ServedQuery query =
                queries.start(queries.begin(request.database(), Map.of()), request.sql(), request.timeout());
        String id = Objects.requireNonNullElseGet(
                request.id(), () -> UUID.randomUUID().toString());
        try {
            if (named.putIfAbsent(id, query) != null) {
                throw new Refusal(409, "A query with this id is running already.");
            }
            stream(exchange, request, query);
        } finally {
            named.remove(id, query);
            query.cancel();
        }
    }

    private void stream(HttpExchange exchange, QueryRequest request, ServedQuery query) throws IOException {
        List<Answer.Field> fields;
        Batch first;
        try {
            fields = query.fields();
            first = query.next();
        } catch (ForagerException e) {
            throw query.ending()
                    .<RuntimeException>map(
                            how -> new Refusal(how == ServedQuery.Ending.TIMED_OUT ? 504 : 409, e.getMessage()))
                    .orElse(e);
        }
        exchange.getResponseHeaders()
                .set("Content-Type", request.csv() ? "text/csv; charset=utf-8" : Responses.JSON_TYPE);
        exchange.sendResponseHeaders(200, 0);
        OutputStream body = new BufferedOutputStream(exchange.getResponseBody());
        RowStream rows = request.csv() ? new CsvRows(fields, body) : new JsonRows(fields, body);
        boolean wanted = request.limit() > 0 && request.limit() <= mostRows;
        try {
            boolean truncated = copy(first, query, wanted ? request.limit() : mostRows, rows);
            // Only a client that asked for fewer rows can take some for the answer.
            if (truncated && !wanted) {
                throw ForagerException.invalid("The result has more than " + mostRows
                        + " rows, the server's limit. Narrow the query, or raise --max-rows.");
            }
            rows.finish(truncated);
        } catch (ForagerException e) {
            rows.fail(e);
        }
        body.flush();
    }

    /** Whether rows were left over. */
    private static boolean copy(@Nullable Batch first, Answer rest, long limit, RowStream rows) throws IOException {
        long sent = 0;
        for (Batch batch = first; batch != null; batch = rest.next()) {
            for (int row = 0; row < batch.size(); row++) {
                if (sent++ == limit) {
                    return true;
                }
                rows.write(batch, row);
            }
        }
        return false;
    }
}
