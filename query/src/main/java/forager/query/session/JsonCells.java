package forager.query.session;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import forager.core.batch.ListVector;
import forager.core.batch.StructVector;
import forager.core.batch.Vector;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.core.value.ValuePrinter;
import forager.core.value.Values;
import java.io.IOException;
import java.util.List;
import java.util.function.IntFunction;

/** Writes cells as JSON. Numbers keep all their digits, and binary is Base64. */
public final class JsonCells {
    private JsonCells() {}

    public static void writeObject(JsonGenerator json, List<Column> fields, IntFunction<Vector> vectors, int row)
            throws IOException {
        json.writeStartObject();
        for (int i = 0; i < fields.size(); i++) {
            json.writeFieldName(fields.get(i).name());
            write(json, fields.get(i).type(), vectors.apply(i), row);
        }
        json.writeEndObject();
    }

    public static void write(JsonGenerator json, HiveType type, Vector vector, int row) throws IOException {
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
                CellText keys = CellText.plain(type.child(0));
                StructVector entries = (StructVector) list.elements();
                json.writeStartObject();
                for (int i = list.start(row); i < list.end(row); i++) {
                    json.writeFieldName(entries.field(0).isNull(i) ? "null" : keys.of(entries.field(0), i));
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
