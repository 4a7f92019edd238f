package forager.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.io.PrintStream;
import java.util.function.ToIntFunction;

/** The process around {@link Forager}. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        exitAfter(terminal -> Forager.run(terminal, arguments));
    }

    /** @param command returns the exit code */
    static void exitAfter(ToIntFunction<Terminal> command) {
        Terminal terminal = Terminal.ofProcess();
        if (!Failures.isDebugging(terminal)) {
            silenceLibraries();
        }
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> Failures.report(failure, terminal));
        int exitCode = command.applyAsInt(terminal);
        ClassArchive.finishRecording(exitCode == 0);
        StopSignal.commandEnded();
        System.exit(exitCode);
    }

    /** Commands write through {@link Terminal}, so whatever reaches these streams is a library's logging. */
    private static void silenceLibraries() {
        PrintStream nowhere = new PrintStream(OutputStream.nullOutputStream(), false, UTF_8);
        System.setOut(nowhere);
        System.setErr(nowhere);
    }
}
