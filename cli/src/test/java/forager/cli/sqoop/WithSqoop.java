package forager.cli.sqoop;

import forager.cli.Outcome;
import forager.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Runs Sqoop command lines against a small table. In them, DIR stands for the test's folder. */
abstract class WithSqoop {
    final TestDatabase db = TestDatabase.create();

    @TempDir
    Path folder;

    @BeforeEach
    void makeTable() {
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20), price DECIMAL(20,2), at DATETIME)",
                "INSERT INTO t VALUES (1, 'a', 123456789012345678.91, '2020-01-01'), (2, NULL, NULL, '2020-01-02')");
    }

    @AfterEach
    void dropDatabase() {
        db.close();
    }

    Outcome sqoop(String line) {
        return run(env(), line);
    }

    Outcome run(Map<String, String> env, String line) {
        return Outcome.of(
                env,
                Stream.concat(words(line).stream(), Line.connection(db, "useUnicode=true").stream())
                        .toArray());
    }

    Outcome job(String line) {
        return Outcome.of(env(), words("job " + line).toArray());
    }

    List<String> words(String line) {
        return Line.words("sqoop " + line).stream()
                .map(word -> word.replaceFirst("^DIR", folder.toString()))
                .toList();
    }

    List<String> sql(String script) {
        return Outcome.of(env(), "sql", "--format", "tsv", "--no-header", "-e", script)
                .succeeded()
                .out()
                .lines()
                .toList();
    }

    Map<String, String> env() {
        return Map.of("FORAGER_WAREHOUSE", folder.resolve("warehouse").toString());
    }

    List<String> lines(String name) throws IOException {
        List<String> lines = new ArrayList<>();
        for (Path file : filesIn(name)) {
            lines.addAll(Files.readAllLines(file));
        }
        return lines.stream().sorted().toList();
    }

    List<Path> filesIn(String name) throws IOException {
        try (Stream<Path> files = Files.walk(folder.resolve(name))) {
            return files.filter(Files::isRegularFile).toList();
        }
    }
}
