package forager.core.transform;

import forager.core.ForagerException;
import forager.core.source.Increment;
import forager.core.source.SourceSpec;
import forager.core.source.SourceTable;
import forager.core.table.WriteMode;
import forager.core.type.Column;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * An entry's {@code drop-columns}, {@code rename} and {@code mask}. Its methods take the source's names.
 *
 * <p>It has no fingerprint, since each table keeps a record of how each of its columns was made.
 *
 * @param rules for each setting, the first that names a column applies to it
 */
public record ColumnRules(List<ColumnRule> rules) implements Transform {
    public static final ColumnRules NONE = new ColumnRules(List.of());

    public ColumnRules {
        rules = List.copyOf(rules);
    }

    /** Those among a job's transforms. */
    public static ColumnRules of(List<Transform> transforms) {
        return transforms.stream()
                .filter(ColumnRules.class::isInstance)
                .map(ColumnRules.class::cast)
                .findFirst()
                .orElse(NONE);
    }

    /** Whether a piece of SQL has a column's name as a word. One in a string counts too. */
    public static boolean mentions(String sql, String column) {
        // The pattern is slow to make, and each expression is held against each column.
        return IntStream.range(0, sql.length()).anyMatch(at -> sql.regionMatches(true, at, column, 0, column.length()))
                && Pattern.compile("(?iU)(?<!\\w)" + Pattern.quote(column) + "(?!\\w)")
                        .matcher(sql)
                        .find();
    }

    public boolean drops(String column) {
        return action("drop-columns", column).isPresent();
    }

    /** With the letter case that the user wrote. Empty if the column keeps its name. */
    public Optional<String> newName(String column) {
        return action("rename", column)
                .filter(ColumnRule.Rename.class::isInstance)
                .map(action -> ((ColumnRule.Rename) action).name());
    }

    public Optional<Mask> mask(String column) {
        return action("mask", column).filter(Mask.class::isInstance).map(Mask.class::cast);
    }

    /** Whether the column's values must appear nowhere. */
    public boolean hides(String column) {
        return drops(column) || mask(column).isPresent();
    }

    /** Whether a rule hides the column, or says with {@code null} that it may be seen. */
    public boolean decidesOn(String column) {
        return drops(column) || action("mask", column).isPresent();
    }

    private Optional<ColumnRule.Action> action(String setting, String column) {
        return rules.stream()
                .filter(rule -> rule.setting().equals(setting) && reaches(rule, column))
                .map(ColumnRule::action)
                .findFirst();
    }

    /** A mask also goes by a column's new name, so that one in {@code defaults} serves a table that renames to it. */
    public boolean reaches(ColumnRule rule, String column) {
        return rule.names(column)
                || (rule.setting().equals("mask")
                        && newName(column).filter(rule::names).isPresent());
    }

    @Override
    public SourceTable apply(SourceTable input) {
        List<String> names = Column.names(input.columns());
        for (ColumnRule rule : rules) {
            if (!rule.shared() && names.stream().noneMatch(name -> reaches(rule, name))) {
                throw ForagerException.invalid(rule.namesNothingIn(input.name(), names));
            }
        }
        return names.stream().anyMatch(name -> hides(name) || newName(name).isPresent())
                ? new RuledTable(input, this)
                : input;
    }

    /** Refuses rules that would leave the job without a usable key or cursor. */
    public void checkKeyAndCursor(SourceTable source, SourceSpec spec) {
        Increment increment = spec.increment();
        if (increment != null && hides(increment.cursor())) {
            throw ForagerException.invalid("`" + increment.cursor() + "` is the cursor of " + source.name()
                    + ", so it cannot be dropped or masked: its latest value is saved, for the next run to go on from."
                    + " Choose another `cursor`, or use `mode: merge` without one.");
        }
        for (String column : spec.key().isEmpty() ? source.key() : spec.key()) {
            boolean needed = !spec.key().isEmpty() || spec.purpose().mode() == WriteMode.MERGE;
            if (drops(column)
                    ? needed
                    : mask(column).filter(mask -> !(mask instanceof Mask.Hmac)).isPresent()) {
                throw ForagerException.invalid("`" + column + "` is in the key of " + source.name()
                        + ", so its values must stay apart. Mask it with `hmac`, or name other columns in `key`.");
            }
        }
    }
}
