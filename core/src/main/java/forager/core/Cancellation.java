package forager.core;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Asks work in other threads to stop at its next safe point. */
public final class Cancellation {
    private final CountDownLatch requested = new CountDownLatch(1);

    public void request() {
        requested.countDown();
    }

    public boolean isRequested() {
        return requested.getCount() == 0;
    }

    /** Throws if a stop was requested. */
    public void check() {
        if (isRequested()) {
            throw stopped();
        }
    }

    /** Waits, and throws as soon as a stop is requested or the thread is interrupted. */
    public void sleep(Duration time) {
        try {
            if (requested.await(time.toNanos(), TimeUnit.NANOSECONDS)) {
                throw stopped();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw stopped();
        }
    }

    public static ForagerException stopped() {
        return ForagerException.failed("Stopped on request.");
    }
}
