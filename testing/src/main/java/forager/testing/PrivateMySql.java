package forager.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A MariaDB or MySQL server of a test's own, for when it needs server options or a restart. */
public final class PrivateMySql implements AutoCloseable {
    private final Path folder;
    private final List<String> options;
    private final String zone;
    private final String url;

    private PrivateMySql(Path folder, String zone, List<String> options) {
        this.zone = zone;
        this.folder = folder;
        this.options = options;
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
        url = script("start", options);
    }

    /** Takes options such as {@code --max-allowed-packet=1M}. */
    public static PrivateMySql start(String... options) {
        return startInZone("UTC0", options);
    }

    /** @param zone the server's own, as the variable {@code TZ} spells it */
    public static PrivateMySql startInZone(String zone, String... options) {
        try {
            return new PrivateMySql(Files.createTempDirectory("forager-mysql"), zone, List.of(options));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** With the credentials of a user who has all privileges. */
    public String url() {
        return url;
    }

    public TestDatabase newDatabase() {
        return new TestDatabase(url);
    }

    /** Shuts the server down and keeps its data. */
    public void stop() {
        script("stop", List.of());
    }

    /** Stops the server if it runs, and starts it with the same data, port and options. */
    public void restart() {
        restartWith();
    }

    /** The same, with more options. */
    public void restartWith(String... more) {
        stop();
        script("start", Stream.concat(options.stream(), Stream.of(more)).toList());
    }

    @Override
    public synchronized void close() {
        if (!Files.exists(folder)) {
            return;
        }
        stop();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String script(String action, List<String> arguments) {
        List<String> command =
                new ArrayList<>(List.of(Project.path("scripts/private-mysql").toString(), action, folder.toString()));
        command.addAll(arguments);
        Path errors = folder.resolve("script-errors");
        try {
            ProcessBuilder builder = new ProcessBuilder(command).redirectError(errors.toFile());
            builder.environment().put("TZ", zone);
            Process process = builder.start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (Processes.exitCode(process) != 0) {
                throw new IllegalStateException(Files.readString(errors));
            }
            return output.strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
