package forager.server.http;

import com.fasterxml.jackson.core.JsonGenerator;
import forager.core.ForagerException;
import forager.core.batch.Batch;
import forager.query.session.JsonCells;
import forager.server.sql.Answer;
import forager.server.status.JsonForm;
import forager.server.status.Status;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One JSON object with the columns, the rows as arrays, and how the result ended. */
final class JsonRows implements RowStream {
    private final JsonGenerator json;
    private final List<Answer.Field> fields;

    JsonRows(List<Answer.Field> fields, OutputStream out) throws IOException {
        json = JsonForm.MAPPER.createGenerator(out);
        this.fields = fields;
        json.writeStartObject();
        json.writeObjectField(
                "columns",
                fields.stream()
                        .map(field -> new Status.ColumnFacts(field.name(), field.typeName()))
                        .toList());
        json.writeArrayFieldStart("rows");
    }

    @Override
    public void write(Batch batch, int row) throws IOException {
        json.writeStartArray();
        for (int i = 0; i < fields.size(); i++) {
            JsonCells.write(json, fields.get(i).type(), batch.vector(i), row);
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
