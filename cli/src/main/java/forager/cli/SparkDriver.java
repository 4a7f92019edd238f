package forager.cli;

import forager.cli.console.Failures;
import forager.cli.console.Log;
import forager.cli.console.StopSignal;
import forager.cli.console.Terminal;
import forager.cli.run.Alerts;
import forager.cli.run.Run;
import forager.cli.run.RunJson;
import forager.core.ForagerException;
import forager.spark.RecordSerializer;
import forager.spark.SparkCluster;
import forager.spark.SparkSubmit;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.UUID;

/** The two processes of {@code run --spark-master}: the command, and the driver that it has spark-submit start. */
public final class SparkDriver {
    /**
     * What the command tells the driver.
     *
     * @param receipt a file that the driver makes once it has told the webhooks. Without it, the command does so
     */
    private record Handover(Run run, Log.Format logFormat, Path receipt) {}

    private SparkDriver() {}

    /** Returns the exit code. The run goes through a pipe, since Spark shows arguments and settings in its UI and logs. */
    static int submit(SparkSubmit spark, Run run, Terminal terminal) {
        Instant started = Instant.now();
        Path receipt = Path.of(System.getProperty("java.io.tmpdir"), "forager-" + UUID.randomUUID())
                .toAbsolutePath();
        Process driver;
        try {
            driver = spark.start(SparkDriver.class, run.pipeline(), terminal.env());
        } catch (ForagerException e) {
            run.failedToStart(e, terminal);
            throw e;
        }
        try (StopSignal unused = StopSignal.calls(driver.toHandle()::destroy)) {
            try {
                driver.getOutputStream()
                        .write(RecordSerializer.write(
                                new Handover(run, terminal.log().format(), receipt)));
                driver.getOutputStream().flush();
            } catch (IOException e) {
                // spark-submit has ended already, and has said why.
            }
            int exitCode = driver.onExit().join().exitValue();
            boolean told = receipt.toFile().delete();
            if (exitCode != 0 && !told) {
                new Alerts(terminal)
                        .failedWithoutReport(
                                run.pipeline(),
                                ForagerException.failed(
                                        "spark-submit ended with exit code " + exitCode + ". Its output says why."));
            }
            if (exitCode != 0) {
                run.failedStart()
                        .saveUnlessRecordedSince(
                                started,
                                ForagerException.failed("spark-submit ended with exit code " + exitCode
                                        + " before the run began. Its output says why."));
            }
            return exitCode;
        }
    }

    public static void main(String[] arguments) throws IOException {
        SparkCluster.addDriverJars(arguments);
        Handover handover = RecordSerializer.read(System.in, Handover.class);
        Run run = handover.run();
        Thread watcher = new Thread(SparkDriver::stopWithCommand);
        watcher.setDaemon(true);
        watcher.start();
        Main.exitAfter(terminal -> {
            terminal.log().use(handover.logFormat());
            try (SparkCluster cluster = new SparkCluster(run.pipeline(), terminal::say)) {
                return execute(handover, terminal, cluster);
            } catch (RuntimeException | Error e) {
                if (run.json() && e instanceof ForagerException known) {
                    terminal.showJson(RunJson.ofFailedStart(null, known));
                }
                return Failures.report(e, terminal);
            } finally {
                terminal.out().flush();
            }
        });
    }

    private static int execute(Handover handover, Terminal terminal, SparkCluster cluster) {
        try {
            return handover.run().execute(terminal, cluster);
        } finally {
            try {
                Files.createFile(handover.receipt());
            } catch (IOException e) {
                // At worst, a failure is told twice.
            }
        }
    }

    /** Standard input closes when the parent command is killed. The driver must then stop too. */
    private static void stopWithCommand() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            // A broken pipe also means that the command has gone.
        }
        System.exit(ForagerException.Kind.FAILED.exitCode());
    }
}
