package forager.core;

import java.io.IOException;

/** A file whose content could not be decoded. The message names the file and the cause. */
public final class UnreadableFile extends IOException {
    private static final long serialVersionUID = 1L;

    public UnreadableFile(String message, Throwable cause) {
        super(message, cause);
    }
}
