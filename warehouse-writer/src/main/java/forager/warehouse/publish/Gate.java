package forager.warehouse.publish;

import forager.catalog.state.StateStore;
import forager.core.Cancellation;
import forager.core.ForagerException;
import forager.core.table.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * A readers-writer lock for one table, made of the state store's plain locks. A reader passes the gate and takes a
 * seat. A publish holds the gate and waits until all seats are free.
 */
final class Gate {
    private static final int SEATS = 64;
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(30);
    private static final Duration FIRST_PATIENCE = Duration.ofSeconds(2);
    private static final long POLL_MILLIS = 10;

    private final StateStore state;
    private final TableName table;
    private final Cancellation cancellation;
    private final Instant deadline = Instant.now().plus(LONGEST_WAIT);

    Gate(StateStore state, TableName table, Cancellation cancellation) {
        this.state = state;
        this.table = table;
        this.cancellation = cancellation;
    }

    /** Holds off new readers and publishes. */
    StateStore.Lock close() {
        while (true) {
            Optional<StateStore.Lock> gate = state.tryLock("gate " + table);
            if (gate.isPresent()) {
                return gate.get();
            }
            pause(POLL_MILLIS, "is being published by another run");
        }
    }

    /** For one who holds the gate. */
    StateStore.Lock takeSeat() {
        while (true) {
            for (int seat = 0; seat < SEATS; seat++) {
                Optional<StateStore.Lock> taken = trySeat(seat);
                if (taken.isPresent()) {
                    return taken.get();
                }
            }
            pause(POLL_MILLIS, "has " + SEATS + " readers already");
        }
    }

    /** Holds the gate once the table has no readers. */
    StateStore.Lock closeAndDrain() {
        for (Duration patience = FIRST_PATIENCE; ; patience = patience.multipliedBy(2)) {
            StateStore.Lock gate = close();
            boolean drained = false;
            try {
                drained = drain(Instant.now().plus(patience));
                if (drained) {
                    return gate;
                }
            } finally {
                if (!drained) {
                    gate.close();
                }
            }
            // Let the waiting readers in: one of them may hold a seat at a table that another publish waits for.
            pause(20 * POLL_MILLIS, "is still being read");
        }
    }

    private boolean drain(Instant giveUp) {
        for (int seat = 0; seat < SEATS; ) {
            Optional<StateStore.Lock> free = trySeat(seat);
            if (free.isPresent()) {
                free.get().close();
                seat++;
            } else if (Instant.now().isAfter(giveUp)) {
                return false;
            } else {
                pause(POLL_MILLIS, "is still being read");
            }
        }
        return true;
    }

    private Optional<StateStore.Lock> trySeat(int seat) {
        return state.tryLock("seat " + seat + " " + table);
    }

    private void pause(long millis, String reason) {
        if (Instant.now().isAfter(deadline)) {
            throw new ForagerException(
                    ForagerException.Kind.BUSY,
                    table + " " + reason + " after " + LONGEST_WAIT.toMinutes()
                            + " minutes of waiting. Try again later.",
                    null);
        }
        cancellation.sleep(Duration.ofMillis(millis));
    }
}
