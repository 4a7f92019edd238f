package forager.testing;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Assumptions;

/** Real Apache Hive in a process of its own. Each run starts it anew, which takes seconds, so run many statements at once. */
public final class Hive {
    private static final String JDK_VARIABLE = "HIVE_ORACLE_JAVA_HOME";
    private static final Pattern OLDER_JAVA = Pattern.compile("JAVA_VERSION=\"(17|21)\\b");

    private final Path state;
    private final List<String> options = new ArrayList<>();
    private String timeZone = "UTC";
    private String javaOptions = "";

    /**
     * What one statement gave.
     *
     * @param rows decimals are padded to their scale, binary is hex, and nested values are in Hive's JSON-like text
     * @param error null unless the statement failed
     */
    public record Result(
            String sql,
            List<String> columns,
            List<String> types,
            List<List<@Nullable String>> rows,
            @Nullable String error) {}

    /** A running Hive Metastore. */
    public static final class Metastore implements AutoCloseable {
        private final Process process;
        private final int port;

        private Metastore(Process process, int port) {
            this.process = process;
            this.port = port;
        }

        public String uri() {
            return "thrift://127.0.0.1:" + port;
        }

        @Override
        public void close() {
            process.destroy();
            Processes.exitCode(process);
        }
    }

    private Hive(Path state) {
        this.state = state.toAbsolutePath();
    }

    /** The folder keeps Hive's tables from run to run, its {@code warehouse/} and its {@code hive.log}. */
    public static Hive in(Path state) {
        return new Hive(state);
    }

    public Hive withTimeZone(String zone) {
        timeZone = zone;
        return this;
    }

    public Hive withMetastore(String uri) {
        options.addAll(List.of("--metastore", uri));
        return this;
    }

    /** Defines <code>${name}</code>. */
    public Hive withVariable(String name, String value) {
        options.addAll(List.of("--hivevar", name + "=" + value));
        return this;
    }

    /** One result for each statement. Fails the test if one of them fails. */
    public List<Result> run(String... statements) {
        return run(List.of(statements));
    }

    public List<Result> run(List<String> statements) {
        List<Result> results = attempt(statements);
        for (Result result : results) {
            if (result.error() != null) {
                throw new AssertionError("Hive failed on " + result.sql() + ": " + result.error());
            }
        }
        return results;
    }

    /** Like {@link #run}, but a failed statement is a result too. */
    public List<Result> attempt(List<String> statements) {
        try {
            Path script = Files.createDirectories(state).resolve("script.hql");
            Files.writeString(script, String.join("\n;\n", statements));
            List<String> arguments = new ArrayList<>(options);
            arguments.addAll(List.of("--state", state.toString(), "--json", "-f", script.toString()));
            if (Processes.exitCode(start(arguments)) > 1 || Files.size(state.resolve("stdout")) == 0) {
                throw didNotRun();
            }
            return Truth.jsonLines(state.resolve("stdout")).stream()
                    .map(Hive::result)
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Starts a metastore on loopback. Its own warehouse is {@code state/warehouse}. */
    public static Metastore metastore(Path state, String... javaOptions) {
        Hive hive = new Hive(state);
        hive.javaOptions = String.join(" ", javaOptions);
        try {
            int port = freePort();
            Process process =
                    hive.start(List.of("metastore", "--state", hive.state.toString(), "--port", String.valueOf(port)));
            // The first start on a machine also downloads Hive.
            Instant deadline = Instant.now().plus(Duration.ofMinutes(15));
            while (!accepts(port)) {
                if (process.waitFor(200, TimeUnit.MILLISECONDS) || Instant.now().isAfter(deadline)) {
                    process.destroyForcibly();
                    throw hive.didNotRun();
                }
            }
            return new Metastore(process, port);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    private Process start(List<String> arguments) throws IOException {
        ProcessBuilder command = new ProcessBuilder(
                        Project.path("testing/hive-oracle/hive-oracle").toString())
                .directory(Files.createDirectories(state).toFile())
                .redirectOutput(state.resolve("stdout").toFile())
                .redirectError(state.resolve("stderr").toFile());
        command.command().addAll(arguments);
        if (!command.environment().containsKey(JDK_VARIABLE)) {
            command.environment().put(JDK_VARIABLE, olderJdk().toString());
        }
        command.environment().put("HIVE_ORACLE_TZ", timeZone);
        command.environment().put("HIVE_ORACLE_JAVA_OPTS", javaOptions);
        return Processes.start(command);
    }

    /** This JDK or one installed beside it. Hive's Hadoop needs a call that Java 23 took away. */
    private static Path olderJdk() throws IOException {
        Path own = Path.of(System.getProperty("java.home"));
        try (Stream<Path> others = Files.list(own.getParent())) {
            for (Path jdk : Stream.concat(Stream.of(own), others.sorted()).toList()) {
                Path release = jdk.resolve("release");
                if (Files.isExecutable(jdk.resolve("bin/javac"))
                        && Files.exists(release)
                        && OLDER_JAVA.matcher(Files.readString(release)).find()) {
                    return jdk;
                }
            }
        }
        return Assumptions.abort("Real Hive needs JDK 17 or 21. Name one in " + JDK_VARIABLE + ".");
    }

    private IllegalStateException didNotRun() throws IOException {
        return new IllegalStateException("Hive did not run: " + Files.readString(state.resolve("stderr")));
    }

    private static Result result(JsonNode line) {
        return new Result(
                line.path("sql").asText(),
                Truth.cells(line.path("columns")),
                Truth.cells(line.path("types")),
                Truth.rowsOf(line),
                line.path("error").textValue());
    }

    static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    private static boolean accepts(int port) {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        } catch (IOException refused) {
            return false;
        }
    }
}
