package forager.core.value;

import static java.util.Objects.requireNonNull;

/** A value that a type or format cannot hold exactly. The message is a clause, such as "Hive has no such date". */
public final class BadValue extends Exception {
    private static final long serialVersionUID = 1L;

    public BadValue(String reason) {
        super(reason, null, false, false);
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }
}
