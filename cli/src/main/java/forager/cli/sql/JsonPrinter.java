package forager.cli.sql;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import forager.core.batch.Batch;
import forager.core.type.Column;
import forager.query.session.JsonCells;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** JSON Lines: an object for each row. */
final class JsonPrinter implements OutputFormat.Printer {
    private static final JsonFactory JSON = new JsonFactory().setRootValueSeparator(null);

    private final List<Column> columns = new ArrayList<>();
    private final PrintWriter out;

    JsonPrinter(List<Column> given, PrintWriter out) {
        this.out = out;
        // Most readers keep only the last of two equal keys.
        Set<String> taken = new HashSet<>(Column.names(given));
        Set<String> seen = new HashSet<>();
        for (Column column : given) {
            String name = column.name();
            if (!seen.add(name)) {
                for (int copy = 1; !taken.add(name); copy++) {
                    name = column.name() + "_" + copy;
                }
            }
            columns.add(new Column(name, column.type()));
        }
    }

    @Override
    public void print(Batch batch) throws IOException {
        try (JsonGenerator json = JSON.createGenerator(out).disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)) {
            for (int row = 0; row < batch.size(); row++) {
                JsonCells.writeObject(json, columns, batch::vector, row);
                json.writeRaw('\n');
            }
        }
    }
}
