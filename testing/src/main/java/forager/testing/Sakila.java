package forager.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/** Oracle's Sakila sample database, as real input. A test that loads it is skipped where the dump is absent. */
public final class Sakila {
    private Sakila() {}

    public static void load(TestDatabase database) throws IOException {
        try (InputStream dump = new GZIPInputStream(Files.newInputStream(Shared.path("data/sakila.sql.gz")))) {
            database.execute(Stream.of(new String(dump.readAllBytes(), UTF_8).split(";\n"))
                    .filter(statement -> !statement.isBlank() && !statement.matches("(?s)\\s*(CREATE DATABASE|USE) .*"))
                    .toArray(String[]::new));
        }
    }
}
