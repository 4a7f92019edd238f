package forager.cli;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Lets a command wind down after SIGTERM or Ctrl-C. The process then exits with 128 plus the signal's number. */
public final class StopSignal implements AutoCloseable {
    /** Ending sooner than a clean stop is safe, since any kill is. */
    private static final Duration PATIENCE = Duration.ofSeconds(8);

    private static final CountDownLatch ENDED = new CountDownLatch(1);

    private static volatile boolean received;

    private final Thread hook;

    private StopSignal(Runnable stop) {
        hook = new Thread(() -> {
            receive();
            // On a thread of its own, as it may block on a server that does not answer.
            new Thread(stop, "stop").start();
            try {
                var unused = ENDED.await(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
    }

    /** Until it is closed, a signal calls {@code stop}, which must make the command return soon. */
    public static StopSignal calls(Runnable stop) {
        StopSignal signal = new StopSignal(stop);
        Runtime.getRuntime().addShutdownHook(signal.hook);
        return signal;
    }

    private static void receive() {
        received = true;
    }

    static boolean wasReceived() {
        return received;
    }

    static void commandEnded() {
        ENDED.countDown();
    }

    @Override
    public void close() {
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException e) {
            // The hook is running, and waits for the command to end.
        }
    }
}
