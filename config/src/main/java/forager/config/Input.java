package forager.config;

import forager.core.Login;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Where a table's rows come from. */
public sealed interface Input permits Input.Tables, Input.Match, Input.Query, Input.Files, Folder {
    /** One table of the pipeline's source. A null database is the one in the source's URL. */
    static Tables table(@Nullable String database, String table) {
        return new Tables(List.of(new Shard(null, database, table)));
    }

    /** Whether it is read through the pipeline's source, and not from files or through logins of its own. */
    default boolean needsSource() {
        return this instanceof Tables tables
                ? tables.shards().stream().anyMatch(shard -> shard.login() == null)
                : this instanceof Match || this instanceof Query;
    }

    /** One or more MySQL tables with the same columns. */
    record Tables(List<Shard> shards) implements Input {
        public Tables {
            shards = List.copyOf(shards);
        }
    }

    /**
     * One MySQL table.
     *
     * @param login null for the pipeline's source
     * @param database null for the one in the URL
     */
    record Shard(@Nullable Login login, @Nullable String database, String table) {}

    /** Every table of the source's database whose name fits. In a glob, {@code *} is any text and {@code ?} one character. */
    record Match(String glob, List<String> excludes) implements Input {
        public Match {
            excludes = List.copyOf(excludes);
        }

        /** Letter case is ignored, as it is in the warehouse. */
        public boolean matches(String table) {
            String name = table.toLowerCase(Locale.ROOT);
            Predicate<String> fitting = pattern -> fits(pattern.toLowerCase(Locale.ROOT), name);
            return fitting.test(glob) && excludes.stream().noneMatch(fitting);
        }

        /** Whether a name fits a glob, letter for letter. */
        public static boolean fits(String glob, String name) {
            // fitting[n] tells whether the glob so far fits the first n characters. A regex could backtrack for long.
            int[] letters = name.codePoints().toArray();
            boolean[] fitting = new boolean[letters.length + 1];
            fitting[0] = true;
            for (int sign : glob.codePoints().toArray()) {
                boolean[] next = new boolean[fitting.length];
                next[0] = sign == '*' && fitting[0];
                for (int n = 1; n < next.length; n++) {
                    next[n] = sign == '*'
                            ? fitting[n] || next[n - 1]
                            : fitting[n - 1] && (sign == '?' || sign == letters[n - 1]);
                }
                fitting = next;
            }
            return fitting[letters.length];
        }
    }

    /** The result of a MySQL query. */
    record Query(String sql) implements Input {}

    /**
     * Local text files, which may be compressed or inside archives.
     *
     * @param glob an absolute path in the syntax of {@code FileSystem.getPathMatcher}
     * @param format null to go by each file's name
     * @param delimiter null to go by each file's header
     * @param headerLine the line of the column names, 0 if there is none, or null to look for it
     * @param quotes whether a field that starts with a double quote is a quoted one
     * @param dateFormat a {@code DateTimeFormatter} pattern for dates and timestamps, or null
     * @param decimalSeparator a point or comma, or null if numbers must leave no doubt
     * @param nullMarker the text that stands for NULL in place of an empty field, or null
     */
    record Files(
            String glob,
            @Nullable Syntax format,
            @Nullable String delimiter,
            Charset encoding,
            @Nullable Integer headerLine,
            boolean quotes,
            @Nullable String dateFormat,
            @Nullable Character decimalSeparator,
            @Nullable String nullMarker)
            implements Input {}

    /** How a source file spells its rows. */
    enum Syntax {
        CSV,
        TSV,
        JSONL;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
