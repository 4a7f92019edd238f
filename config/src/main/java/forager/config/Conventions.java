package forager.config;

import org.jspecify.annotations.Nullable;

/**
 * What a job that came from another tool keeps of that tool's ways.
 *
 * @param like whose types, value spellings and file names to use. An existing table's definition then wins over the job's
 * @param byPosition whether columns go to an existing table's in order, unless all their names match
 * @param mustBeNew whether to refuse a table that exists, or a folder that has the job's files already
 * @param breakReplacement what takes the place of LF, CR and U+0001 in text values, or null to keep them
 */
public record Conventions(
        @Nullable Tool like,
        boolean byPosition,
        boolean mustBeNew,
        @Nullable String breakReplacement) {
    public static final Conventions NONE = new Conventions(null, false, false, null);
}
