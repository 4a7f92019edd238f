package forager.cli.sql;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import forager.core.batch.Batch;
import forager.core.batch.ListVector;
import forager.core.batch.StructVector;
import forager.core.batch.Vector;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.core.value.ValuePrinter;
import forager.core.value.Values;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;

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
                writeObject(json, columns, batch::vector, row);
                json.writeRaw('\n');
            }
        }
    }

    private static void writeObject(JsonGenerator json, List<Column> fields, IntFunction<Vector> vectors, int row)
            throws IOException {
        json.writeStartObject();
        for (int i = 0; i < fields.size(); i++) {
            json.writeFieldName(fields.get(i).name());
            write(json, fields.get(i).type(), vectors.apply(i), row);
        }
        json.writeEndObject();
    }

    private static void write(JsonGenerator json, HiveType type, Vector vector, int row) throws IOException {
        if (vector.isNull(row)) {
            json.writeNull();
            return;
        }
        switch (type.kind()) {
            case STRUCT -> writeObject(json, type.fields(), ((StructVector) vector)::field, row);
            case ARRAY -> {
                ListVector list = (ListVector) vector;
                json.writeStartArray();
                for (int i = list.start(row); i < list.end(row); i++) {
                    write(json, type.child(0), list.elements(), i);
                }
                json.writeEndArray();
            }
            case MAP -> {
                ListVector list = (ListVector) vector;
                StructVector entries = (StructVector) list.elements();
                json.writeStartObject();
                for (int i = list.start(row); i < list.end(row); i++) {
                    json.writeFieldName(Values.describe(type.child(0), entries.field(0), i));
                    write(json, type.child(1), entries.field(1), i);
                }
                json.writeEndObject();
            }
            case BINARY -> json.writeBinary((byte[]) requireNonNull(Values.get(type, vector, row)));
            case STRING, VARCHAR, CHAR, DATE, TIMESTAMP -> json.writeString(ValuePrinter.toText(type, vector, row));
            default -> {
                String text = requireNonNull(ValuePrinter.toText(type, vector, row));
                if (text.equals("NaN") || text.endsWith("Infinity")) {
                    json.writeString(text);
                } else {
                    json.writeRawValue(text);
                }
            }
        }
    }
}
