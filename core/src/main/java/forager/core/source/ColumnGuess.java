package forager.core.source;

import forager.core.ForagerException;

/**
 * Lets a source that would have to read every row to know its columns take them from its first rows instead. Its scan must then
 * {@link #refute} the guess if a later row has another column. The load starts again without one, so the result is the same.
 */
public final class ColumnGuess {
    private enum State {
        ALLOWED,
        MADE,
        REFUTED,
        FORBIDDEN
    }

    private State state;

    private ColumnGuess(State first) {
        state = first;
    }

    public static ColumnGuess allowed() {
        return new ColumnGuess(State.ALLOWED);
    }

    /** For work that cannot start again. */
    public static ColumnGuess forbidden() {
        return new ColumnGuess(State.FORBIDDEN);
    }

    /** False if the source must find all of its columns. */
    public synchronized boolean tryToMake() {
        state = state == State.ALLOWED ? State.MADE : state;
        return isMade();
    }

    public synchronized boolean isMade() {
        return state == State.MADE || state == State.REFUTED;
    }

    /** Returns the failure with which to end the attempt. */
    public synchronized ForagerException refute(String reason) {
        state = State.REFUTED;
        return ForagerException.invalid(reason);
    }

    /**
     * Says whether the guess may have caused a failure, and if so forbids another.
     *
     * @param whilePlanning whether the job was found invalid before any row was read, as when it names a column that comes late
     */
    public synchronized boolean withdraw(boolean whilePlanning) {
        boolean suspect = state == State.REFUTED || (state == State.MADE && whilePlanning);
        state = suspect ? State.FORBIDDEN : state;
        return suspect;
    }
}
