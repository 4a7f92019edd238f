package forager.core;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import forager.core.storage.StorageFailure;
import java.io.IOException;
import java.net.UnknownHostException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A failure whose message is written for the user: where, why, and what to do. It never holds a secret. */
public final class ForagerException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** Decides the exit code, and whether the run tries again by itself. */
    public enum Kind {
        /** Likely to pass within seconds, such as a dropped connection. The run retries it. */
        TRANSIENT(1),
        /** A later run may succeed, such as after a full disk is cleared. */
        FAILED(1),
        /** Wrong usage, configuration or data. A retry will not help. */
        INVALID(2),
        /** Another run holds the table. */
        BUSY(4);

        private final int exitCode;

        Kind(int exitCode) {
            this.exitCode = exitCode;
        }

        public int exitCode() {
            return exitCode;
        }
    }

    private final Kind kind;
    private @Nullable String summary;

    public ForagerException(Kind kind, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.kind = kind;
    }

    public static ForagerException invalid(String message) {
        return new ForagerException(Kind.INVALID, message, null);
    }

    public static ForagerException invalid(String message, Throwable cause) {
        return new ForagerException(Kind.INVALID, message, cause);
    }

    /** A failure that a retry may cure. The message must quote no row, since it is also the {@link #summary}. */
    public static ForagerException transientFailure(String freeOfValues) {
        return new ForagerException(Kind.TRANSIENT, freeOfValues, null).withSummary(freeOfValues);
    }

    public static ForagerException failed(String message) {
        return new ForagerException(Kind.FAILED, message, null);
    }

    /** The failure itself, then its cause, and so on. */
    public static List<Throwable> causes(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).toList();
    }

    public static Throwable rootCause(Throwable failure) {
        return failure.getCause() == null ? failure : rootCause(failure.getCause());
    }

    /** Explains any failure. A library's message may quote a secret, so only its class and place are shown. */
    public static ForagerException explained(Throwable failure) {
        for (Throwable cause : causes(failure)) {
            if (cause instanceof ForagerException known) {
                return known;
            }
        }
        Optional<StorageFailure> remote = StorageFailure.behind(failure);
        if (remote.isPresent()) {
            return io("use the storage", remote.get());
        }
        Throwable root = rootCause(failure);
        String place = Arrays.stream(root.getStackTrace())
                .filter(frame -> frame.getClassName().startsWith("forager."))
                .map(frame -> " at " + frame.getFileName() + ":" + frame.getLineNumber())
                .findFirst()
                .orElse("");
        String message = root instanceof OutOfMemoryError
                ? "Java ran out of memory at " + (Runtime.getRuntime().maxMemory() >> 20)
                        + " MB. Lower `memory` or `parallelism`, or give the process more."
                : "Forager failed unexpectedly with " + root.getClass().getName() + place
                        + ". Run with FORAGER_DEBUG=1 for the details, and please report it.";
        return new ForagerException(Kind.FAILED, message, failure);
    }

    /** Explains a file system error. {@code action} completes "Cannot …", as in "write to /data". */
    public static ForagerException io(String action, IOException cause) {
        Optional<StorageFailure> remote = StorageFailure.behind(cause);
        if (remote.isPresent()) {
            return new ForagerException(
                    remote.get().kind(),
                    "Cannot " + action + ": " + remote.get().getMessage() + ".",
                    cause);
        }
        if (cause instanceof UnreadableFile) {
            return new ForagerException(Kind.FAILED, cause.getMessage() + ".", cause);
        }
        String prefix = "Cannot " + action + ": ";
        if (cause instanceof AccessDeniedException denied) {
            String advice = ". Give this user access, or choose another folder.";
            return invalid(prefix + "permission denied on " + denied.getFile() + advice, cause);
        }
        if (cause instanceof NoSuchFileException missing) {
            return invalid(prefix + missing.getFile() + " does not exist.", cause);
        }
        if (cause instanceof FileAlreadyExistsException existing) {
            return invalid(prefix + "the file " + existing.getFile() + " is in the way.", cause);
        }
        if (cause instanceof NotDirectoryException file) {
            return invalid(prefix + file.getFile() + " is not a folder.", cause);
        }
        // The JDK gives these two no class of their own.
        boolean permanent = cause instanceof FileSystemException problem
                && ("Read-only file system".equals(problem.getReason())
                        || "Not a directory".equals(problem.getReason()));
        String reason =
                Objects.requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName());
        return new ForagerException(permanent ? Kind.INVALID : Kind.FAILED, prefix + reason + ".", cause);
    }

    @FunctionalInterface
    public interface IoStep<T> {
        T run() throws IOException;
    }

    /** Runs a step, and explains its failure as {@link #io} does. */
    public static <T> T trying(String action, IoStep<T> step) {
        try {
            return step.run();
        } catch (IOException e) {
            throw io(action, e);
        }
    }

    /** The root cause's message on one line, without a full stop or the stack trace that a server may have added. */
    public static String reason(Throwable failure) {
        Throwable root = rootCause(failure);
        if (root instanceof UnknownHostException) {
            // In a mistyped URL, what passes for the host may be part of a password.
            return "its host is unknown";
        }
        if (root instanceof IllegalArgumentException
                && String.valueOf(root.getMessage()).startsWith("URLDecoder")) {
            // Its own message quotes what follows the sign, which is mostly part of a password.
            return "a % in the URL must be written as %25";
        }
        return Objects.toString(root.getMessage(), root.getClass().getSimpleName())
                .lines()
                .takeWhile(line -> !line.isBlank() && !line.startsWith("\t"))
                .limit(3)
                .collect(joining(" "))
                .replaceFirst("[. ]+$", "");
    }

    /** Adds a short account that quotes no key or value of any row, and so may be sent to a webhook. Returns this. */
    public ForagerException withSummary(String freeOfValues) {
        summary = freeOfValues;
        return this;
    }

    /** The summary of this or the wrapped failure. Without one, assume that the message quotes rows. */
    public Optional<String> summary() {
        return Optional.ofNullable(summary)
                .or(() -> getCause() instanceof ForagerException wrapped ? wrapped.summary() : Optional.empty());
    }

    public Kind kind() {
        return kind;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }
}
