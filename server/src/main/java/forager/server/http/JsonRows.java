package forager.server.http;

import forager.server.sql.Answer;
import forager.core.batch.Batch;
import forager.server.sql.CellText;
import forager.core.type.Column;
import forager.core.ForagerException;
import forager.core.type.HiveType;
import java.io.IOException;
import java.util.List;
import forager.core.batch.ListVector;
import forager.core.batch.LongVector;
import org.jspecify.annotations.Nullable;
import java.io.OutputStream;
import forager.server.status.Status;
import forager.core.batch.StructVector;
import forager.core.batch.Vector;

import com.fasterxml.jackson.core.JsonGenerator;

/** One JSON object with the columns, the rows as arrays, and how the result ended. */
final class JsonRows implements RowStream {
    @FunctionalInterface
    private interface Cell {
        void write(Vector vector, int row) throws IOException;
    }

    private final JsonGenerator json;
    private final List<Cell> cells;

    JsonRows(List<Answer.Field> fields, OutputStream out) throws IOException {
        json = Responses.JSON.createGenerator(out);
        cells = fields.stream().map(field -> cell(field.type())).toList();
        json.writeStartObject();
        json.writeObjectField("columns", fields.stream().map(field -> new Status.ColumnFacts(field.name(), field.typeName())).toList());
        json.writeArrayFieldStart("rows");
    }

    /** Decimals are strings, since most readers would round them as numbers. */
    private Cell cell(HiveType type) {
        CellText text = new CellText(type);
        Cell value = switch (type.kind()) {
            case BOOLEAN, TINYINT, SMALLINT, INT, BIGINT -> (vector, row) -> json.writeRawValue(text.of(vector, row));
            case FLOAT -> (vector, row) -> json.writeNumber((float) ((LongVector) vector).getDouble(row));
            case DOUBLE -> (vector, row) -> json.writeNumber(((LongVector) vector).getDouble(row));
            case ARRAY -> array(cell(type.child(0)));
            case MAP -> map(new CellText(type.child(0)), cell(type.child(1)));
            case STRUCT -> struct(type.fields());
            default -> (vector, row) -> json.writeString(text.of(vector, row));
        };
        return (vector, row) -> {
            if (vector.isNull(row)) {
                json.writeNull();
            } else {
                value.write(vector, row);
            }
        };
    }

    private Cell array(Cell element) {
        return (vector, row) -> {
            ListVector list = (ListVector) vector;
            json.writeStartArray();
            for (int i = list.start(row); i < list.end(row); i++) {
                element.write(list.elements(), i);
            }
            json.writeEndArray();
        };
    }

    private Cell map(CellText key, Cell value) {
        return (vector, row) -> {
            ListVector list = (ListVector) vector;
            StructVector entries = (StructVector) list.elements();
            json.writeStartObject();
            for (int i = list.start(row); i < list.end(row); i++) {
                json.writeFieldName(entries.field(0).isNull(i) ? "null" : key.of(entries.field(0), i));
                value.write(entries.field(1), i);
            }
            json.writeEndObject();
        };
    }

    private Cell struct(List<Column> fields) {
        List<Cell> values = fields.stream().map(field -> cell(field.type())).toList();
        return (vector, row) -> {
            json.writeStartObject();
            for (int i = 0; i < fields.size(); i++) {
                json.writeFieldName(fields.get(i).name());
                values.get(i).write(((StructVector) vector).field(i), row);
            }
            json.writeEndObject();
        };
    }

    @Override
    public void write(Batch batch, int row) throws IOException {
        json.writeStartArray();
        for (int i = 0; i < cells.size(); i++) {
            cells.get(i).write(batch.vector(i), row);
        }
        json.writeEndArray();
    }

    @Override
    public void finish(boolean truncated) throws IOException {
        end(truncated, null);
    }

    @Override
    public void fail(ForagerException failure) throws IOException {
        end(true, failure.getMessage());
    }

    private void end(boolean truncated, @Nullable String error) throws IOException {
        json.writeEndArray();
        json.writeBooleanField("truncated", truncated);
        if (error != null) {
            json.writeStringField("error", error);
        }
        json.writeEndObject();
        json.writeRaw('\n');
        json.flush();
    }
}
