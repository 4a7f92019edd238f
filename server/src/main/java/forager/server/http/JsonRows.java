package forager.server.http;

import forager.query.session.JsonCells;

import forager.server.sql.Answer;
import forager.core.batch.Batch;
import forager.query.session.CellText;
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
    private final JsonGenerator json;
    private final List<Answer.Field> fields;

    JsonRows(List<Answer.Field> fields, OutputStream out) throws IOException {
        json = Responses.JSON.createGenerator(out);
        this.fields = fields;
        json.writeStartObject();
        json.writeObjectField("columns", fields.stream().map(field -> new Status.ColumnFacts(field.name(), field.typeName())).toList());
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
