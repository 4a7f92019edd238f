package forager.core.source;

import java.util.concurrent.atomic.AtomicReference;

/**
 * Lets a source that would have to read every row to know its columns take them from its first rows instead. Its scan must then
 * fail as invalid if a later row has another column. The load withdraws the guess and starts again, so the result is the same.
 */
public final class ColumnGuess {
    private enum State {
        ALLOWED,
        MADE,
        FORBIDDEN
    }

    private final AtomicReference<State> state;

    private ColumnGuess(State first) {
        state = new AtomicReference<>(first);
    }

    public static ColumnGuess allowed() {
        return new ColumnGuess(State.ALLOWED);
    }

    /** For work that cannot start again. */
    public static ColumnGuess forbidden() {
        return new ColumnGuess(State.FORBIDDEN);
    }

    /** False if the source must find all of its columns. */
    public boolean tryToMake() {
        state.compareAndSet(State.ALLOWED, State.MADE);
        return isMade();
    }

    public boolean isMade() {
        return state.get() == State.MADE;
    }

    /** Forbids further guesses. False if none was made. */
    public boolean withdraw() {
        return state.compareAndSet(State.MADE, State.FORBIDDEN);
    }
}
