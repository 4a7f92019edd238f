package forager.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import forager.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A cluster from scripts/private-spark, and the programs that use it. */
final class PrivateSpark implements AutoCloseable {
    static final String QUICK_JVM = "-XX:+UseSerialGC -XX:TieredStopAtLevel=1";

    private static final int NO_SPARK = 3;

    private final Path folder;
    private final String home;
    final String master;

    /** Skips the tests if there is no Spark to be had. */
    PrivateSpark(Path folder) throws IOException, InterruptedException {
        this.folder = folder;
        assumeTrue(Runtime.version().feature() <= 21, "Spark 4.1 needs Java 17 or 21");
        Outcome found = script("home");
        assumeTrue(found.exitCode() != NO_SPARK, found.err());
        home = found.succeeded().out().strip();
        master = script("start", folder.toString()).succeeded().out().strip();
    }

    private static Outcome script(String... arguments) throws IOException, InterruptedException {
        return Outcome.of(new ProcessBuilder(Stream.concat(
                                Stream.of(Project.path("scripts/private-spark").toString()), Stream.of(arguments))
                        .toList())
                .start());
    }

    /** A command that finds this Spark, and listens on loopback. */
    ProcessBuilder command(List<String> words) {
        ProcessBuilder command = new ProcessBuilder(words).directory(folder.toFile());
        command.environment()
                .putAll(Map.of(
                        "SPARK_HOME",
                        home,
                        "SPARK_LOCAL_IP",
                        "127.0.0.1",
                        "SPARK_SUBMIT_OPTS",
                        QUICK_JVM,
                        "SPARK_CONF_DIR",
                        folder.resolve("conf").toString(),
                        "XDG_CACHE_HOME",
                        "/dev/null"));
        return command;
    }

    /** The rows that Spark's own SQL shell prints. */
    List<String> sql(String zone, String statements) throws IOException, InterruptedException {
        ProcessBuilder command = command(List.of(
                home + "/bin/spark-sql",
                "--master",
                "local[1]",
                "--conf",
                "spark.ui.enabled=false",
                "--conf",
                "spark.sql.catalogImplementation=in-memory",
                "--conf",
                "spark.log.level=ERROR",
                "-e",
                statements));
        command.environment().put("TZ", zone);
        Path log = folder.resolve("sql.log");
        Outcome outcome = Outcome.of(command.redirectError(log.toFile()).start());
        assertThat(outcome.exitCode()).as(Files.readString(log)).isZero();
        return outcome.out().lines().toList();
    }

    /** As if its machine had lost power: the worker's executor dies too. */
    void killWorker() throws IOException {
        ProcessHandle worker = ProcessHandle.of(Long.parseLong(
                        Files.readString(folder.resolve("worker1.pid")).strip()))
                .orElseThrow();
        List<ProcessHandle> executors = worker.descendants().toList();
        assertThat(executors).isNotEmpty();
        worker.destroyForcibly();
        executors.forEach(ProcessHandle::destroyForcibly);
    }

    @Override
    public void close() throws IOException, InterruptedException {
        script("stop", folder.toString()).succeeded();
    }
}
