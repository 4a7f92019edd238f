package forager.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import forager.core.ForagerException;
import forager.core.batch.Batch;
import forager.query.session.CellText;
import forager.server.sql.Answer;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** CSV with a header. NULL is an empty field, an empty string is quoted, and binary is Base64. */
final class CsvRows implements RowStream {
    private final List<CellText> cells;
    private final OutputStream out;

    CsvRows(List<Answer.Field> fields, OutputStream out) throws IOException {
        this.cells = fields.stream()
                .map(field -> new CellText(field.type(), CellText::quoted, CellText::base64))
                .toList();
        this.out = out;
        line(fields.stream().map(field -> CellText.quoted(field.name())));
    }

    @Override
    public void write(Batch batch, int row) throws IOException {
        line(IntStream.range(0, cells.size())
                .mapToObj(i -> batch.vector(i).isNull(row) ? "" : cells.get(i).of(batch.vector(i), row)));
    }

    private void line(Stream<String> fields) throws IOException {
        out.write(fields.collect(joining(",", "", "\r\n")).getBytes(UTF_8));
    }

    @Override
    public void finish(boolean truncated) {}

    @Override
    public void fail(ForagerException failure) {
        throw failure;
    }
}
