package forager.query.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import forager.core.ForagerException;
import forager.core.StoreSettings;
import forager.core.batch.Batch;
import forager.core.batch.Vector;
import forager.core.table.Location;
import forager.query.context.Result;
import forager.query.context.SessionOptions;
import forager.query.result.CellText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A session on a warehouse in a test's folder, with rows as text. */
final class Console implements AutoCloseable {
    final Path folder;
    final Path warehouse;
    final List<String> notices = new ArrayList<>();
    final Session session;

    Console(Path folder) {
        this(folder, null, new SessionOptions(256 << 20, folder, Map.of("REGION", "east"), false));
    }

    Console(Path folder, @Nullable String metastore, SessionOptions options) {
        this.folder = folder;
        warehouse = folder.resolve("warehouse");
        session = new Session(new StoreSettings(Location.of(warehouse), null, metastore), options, notices::add);
        session.set("hivevar:here", folder.toString());
    }

    /** Runs a script, and gives the rows of all its statements with tabs between the cells. */
    List<String> run(String script) {
        List<Statement> statements = Script.split(script, "");
        List<String> rows = new ArrayList<>();
        for (int i = 0; i < statements.size(); i++) {
            session.expect(statements.subList(i + 1, statements.size()));
            rows.addAll(rows(statements.get(i)));
        }
        return rows;
    }

    List<String> rows(Statement statement) {
        List<String> rows = new ArrayList<>();
        try (Result result = session.execute(statement)) {
            for (Batch batch = result.next(); batch != null; batch = result.next()) {
                for (int row = 0; row < batch.size(); row++) {
                    StringJoiner line = new StringJoiner("\t");
                    for (int column = 0; column < batch.width(); column++) {
                        Vector cells = batch.vector(column);
                        CellText text = new CellText(
                                result.columns().get(column).type(), plain -> plain, bytes -> new String(bytes, UTF_8));
                        line.add(cells.isNull(row) ? "NULL" : text.of(cells, row));
                    }
                    rows.add(line.toString());
                }
            }
        }
        return rows;
    }

    void refuses(String script, String... words) {
        assertThatThrownBy(() -> run(script))
                .as(script)
                .isInstanceOfSatisfying(
                        ForagerException.class, e -> assertThat(e.kind()).isEqualTo(ForagerException.Kind.INVALID))
                .hasMessageContainingAll(words);
    }

    /** The files below a path in the test's folder, but for Forager's own state. */
    List<String> files(String path) throws IOException {
        Path root = folder.resolve(path);
        if (!Files.exists(root)) {
            return List.of();
        }
        try (Stream<Path> all = Files.walk(root)) {
            return all.filter(Files::isRegularFile)
                    .map(file -> root.relativize(file).toString())
                    .filter(name -> !name.startsWith(".forager/"))
                    .sorted()
                    .toList();
        }
    }

    void write(String path, String content) throws IOException {
        Files.createDirectories(folder.resolve(path).getParent());
        Files.writeString(folder.resolve(path), content);
    }

    @Override
    public void close() {
        session.close();
    }
}
