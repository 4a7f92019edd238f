package forager.pipelines.input;

import forager.config.Pipeline;
import forager.core.ForagerException;
import forager.core.batch.Batch;
import forager.core.batch.RowSink;
import forager.core.source.ScanRequest;
import forager.core.source.SimpleScan;
import forager.core.source.SourceScan;
import forager.core.source.SourceTable;
import forager.core.type.Column;
import forager.query.context.Result;
import forager.query.context.SessionOptions;
import forager.query.context.Settings;
import forager.query.select.Query;
import forager.query.session.Session;
import forager.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/** The result of a HiveQL query. No other source loads Hive's parser or the query engine. */
public final class QuerySource implements SourceTable, AutoCloseable {
    private final Session session;
    private final Result result;
    private final List<Column> columns = new ArrayList<>();

    /** Compiles the query, in a session that can change nothing. */
    public QuerySource(Warehouse warehouse, Pipeline pipeline, String hiveQl, Consumer<String> notices) {
        Query.warmUp();
        session = new Session(warehouse, SessionOptions.readOnly(pipeline.memory()), notices);
        try {
            session.keepInstants();
            session.use(pipeline.warehouse().database());
            // The variables are filled in already, and what they held must stay text.
            session.set(Settings.SUBSTITUTE, "false");
            result = session.execute(hiveQl);
            if (result.columns().isEmpty()) {
                throw ForagerException.invalid("`query` gives no rows. It must be a SELECT.");
            }
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
        for (Column column : result.columns()) {
            String name = column.name().toLowerCase(Locale.ROOT);
            columns.add(new Column(
                    Column.indexOf(columns, name) < 0 ? name : name + " (" + (columns.size() + 1) + ")",
                    column.type()));
        }
    }

    @Override
    public String name() {
        return "query";
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public List<String> describe(ScanRequest request) {
        return List.of("all rows");
    }

    /** The request must ask for the query's own types. */
    @Override
    public SourceScan open(ScanRequest request) {
        int[] wanted = request.columns().stream().mapToInt(columns::indexOf).toArray();
        SimpleScan scan = new SimpleScan("one query", session::stop);
        scan.add(sink -> {
            long rows = 0;
            for (Batch batch = result.next(); batch != null; batch = result.next()) {
                long first = rows + 1;
                sink.accept(batch.select(wanted), RowSink.Origin.of(name(), row -> "row " + (first + row)));
                rows += batch.size();
            }
            return rows;
        });
        return scan;
    }

    @Override
    public void close() {
        session.close();
    }
}
