package forager.pipelines.plan;

import static java.util.Objects.requireNonNull;

import forager.config.TableJob;
import forager.core.Lists;
import forager.core.Sha256;
import forager.core.table.FieldIds;
import forager.core.table.PartitionRule;
import forager.core.table.Table;
import forager.core.table.WriteMode;
import forager.core.transform.AuditColumns;
import forager.core.transform.ColumnRule;
import forager.core.transform.ColumnRules;
import forager.core.transform.ComputedColumns;
import forager.core.transform.Mask;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a job was when it last ran. The stored rows were keyed and laid out by this, whatever the pipeline says now.
 *
 * @param input a digest of what it read, by which a job is known under another pipeline's name
 * @param partitions for each partition column, where its values come from
 * @param columns the type that each loaded column asks for, in order
 * @param transforms a digest of its transforms; empty if it has none that can be told apart
 * @param computed a digest of each computed column's expression
 * @param rules see {@link #digestOf}
 * @param fieldIds the id of each loaded column, if the table finds its columns by id
 */
public record JobShape(
        WriteMode mode,
        String input,
        List<String> key,
        Map<String, String> partitions,
        Map<String, String> columns,
        String transforms,
        Map<String, String> computed,
        String rules,
        Map<String, String> fieldIds) {
    private static final String STATIC = "a value";
    private static final Pattern QUOTED = Pattern.compile("`([^`]*)`");

    static JobShape of(TableJob job, List<String> key, List<PartitionRule> rules, Map<String, String> columns) {
        Map<String, String> partitions = new LinkedHashMap<>();
        for (PartitionRule rule : rules) {
            partitions.put(
                    rule.name(),
                    rule instanceof PartitionRule.Dynamic dynamic
                            ? "`" + dynamic.column().toLowerCase(Locale.ROOT) + "`"
                                    + (dynamic.pattern() == null ? "" : " as " + dynamic.pattern())
                            : STATIC);
        }
        return new JobShape(
                JobModes.modeOf(job, /* full= */ false),
                inputOf(job),
                key,
                partitions,
                columns,
                job.transformsDigest(),
                computedBy(job).stream()
                        .collect(Collectors.toMap(
                                ComputedColumns.Rule::column,
                                ComputedColumns.Rule::digest,
                                (first, second) -> first,
                                TreeMap::new)),
                digestOf(ColumnRules.of(job.transforms())),
                Map.of());
    }

    /** Changes with {@code rename} and {@code mask}, but holds nothing of a mask key. Empty if there are neither. */
    static String digestOf(ColumnRules rules) {
        String text = rules.rules().stream()
                .filter(rule -> !(rule.action() instanceof ColumnRule.Drop))
                .map(rule -> rule.setting() + " " + rule.column() + " "
                        + (rule.action() instanceof Mask.Hmac ? "hmac" : rule.action()))
                .collect(Collectors.joining("\n"));
        return text.isEmpty() ? "" : Sha256.hex(text);
    }

    JobShape withRules(ColumnRules now) {
        return new JobShape(mode, input, key, partitions, columns, transforms, computed, digestOf(now), fieldIds);
    }

    JobShape withFieldIds(Map<String, String> ids) {
        return new JobShape(mode, input, key, partitions, columns, transforms, computed, rules, ids);
    }

    /** The ids that a table has for the loaded columns. */
    Map<String, String> fieldIdsIn(Table table) {
        Map<String, String> found = new TreeMap<>();
        FieldIds.in(table.storage())
                .ifPresent(ids -> columns.keySet()
                        .forEach(name -> Optional.ofNullable(ids.ids().get(List.of(name)))
                                .ifPresent(id -> found.put(name, id.toString()))));
        return found;
    }

    /** The loaded columns whose names now belong to other columns, so that the stored rows lack their values. */
    public List<String> replacedIn(Table table) {
        return fieldIdsIn(table).entrySet().stream()
                .filter(now ->
                        !fieldIds.getOrDefault(now.getKey(), now.getValue()).equals(now.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }

    static List<ComputedColumns.Rule> computedBy(TableJob job) {
        return job.transforms().stream()
                .flatMap(transform ->
                        transform instanceof ComputedColumns computed ? computed.rules().stream() : Stream.empty())
                .toList();
    }

    /** As if the job had had the new column rules. */
    JobShape restated(RuleChange change) {
        Map<String, String> sources = new LinkedHashMap<>();
        partitions.forEach((name, from) -> sources.put(
                change.newName(name),
                QUOTED.matcher(from)
                        .replaceFirst(found -> Matcher.quoteReplacement("`" + change.newName(found.group(1)) + "`"))));
        Map<String, String> expressions = new TreeMap<>(computed);
        expressions.keySet().removeIf(column -> !change.keepsValuesOf(column));
        // A column that gets another name or type may get another id, but its values are copied.
        Map<String, String> ids = new TreeMap<>(fieldIds);
        ids.keySet().retainAll(change.restated(columns).keySet());
        change.steps().stream()
                .filter(step -> !step.from().equals(step.to()))
                .forEach(step -> ids.keySet()
                        .removeAll(List.of(step.from().name(), step.to().name())));
        return new JobShape(
                mode,
                input,
                Lists.map(key, change::newName),
                sources,
                change.restated(columns),
                transforms,
                expressions,
                rules,
                ids);
    }

    static String inputOf(TableJob job) {
        return job.source().dated()
                ? ""
                : Sha256.hex(
                        job.source().input().identity() + "\n" + job.source().where());
    }

    static JobShape parse(String note) {
        Map<String, String> fields = NoteFields.split(note);
        return new JobShape(
                WriteMode.valueOf(requireNonNull(fields.get("mode"))),
                fields.getOrDefault("input", ""),
                Stream.of(fields.getOrDefault("key", "").split(",", -1))
                        .filter(name -> !name.isEmpty())
                        .toList(),
                NoteFields.split(fields.getOrDefault("partitions", "")),
                NoteFields.split(fields.getOrDefault("columns", "")),
                fields.getOrDefault("transforms", ""),
                NoteFields.split(fields.getOrDefault("computed", "")),
                fields.getOrDefault("rules", ""),
                NoteFields.split(fields.getOrDefault("ids", "")));
    }

    String note() {
        Map<String, String> fields = new TreeMap<>(Map.of(
                "mode",
                mode.name(),
                "input",
                input,
                "key",
                String.join(",", key),
                "partitions",
                NoteFields.join(partitions),
                "columns",
                NoteFields.join(columns)));
        if (!transforms.isEmpty()) {
            fields.put("transforms", transforms);
        }
        if (!rules.isEmpty()) {
            fields.put("rules", rules);
        }
        if (!computed.isEmpty()) {
            fields.put("computed", NoteFields.join(computed));
        }
        if (!fieldIds.isEmpty()) {
            fields.put("ids", NoteFields.join(fieldIds));
        }
        return NoteFields.join(fields);
    }

    /** Whether the job wrote the whole table, and not just the part under some static values. */
    boolean isWhole() {
        return !partitions.containsValue(STATIC);
    }

    /** The partition columns that have the same value in all rows of a run. */
    List<String> fixedLevels() {
        return partitions.keySet().stream()
                .filter(name -> STATIC.equals(partitions.get(name)))
                .toList();
    }

    /** Why rows of this shape cannot join those of an earlier one. */
    List<String> breaksWith(JobShape before) {
        return breaksWith(before, level -> true);
    }

    /** @param shows whether the stored rows show the values of a partition */
    List<String> breaksWith(JobShape before, Predicate<String> shows) {
        List<String> reasons = new ArrayList<>();
        partitions.forEach((name, now) -> {
            // A backfill may well take from the rows what the daily job states.
            String then = before.partitions.getOrDefault(name, STATIC);
            if (shows.test(name) && !now.equals(then) && !now.equals(STATIC) && !then.equals(STATIC)) {
                reasons.add("the partition `" + name + "` came from " + then + " and now comes from " + now);
            }
        });
        if (mode == WriteMode.MERGE && before.mode == WriteMode.APPEND) {
            reasons.add("the mode was `append` and is now `merge`");
        }
        if (mode == WriteMode.MERGE
                && before.mode == WriteMode.MERGE
                && !Set.copyOf(key).equals(Set.copyOf(before.key))) {
            reasons.add("the key was " + before.key + " and is now " + key);
        }
        if (!transforms.equals(before.transforms)) {
            reasons.add("its `transforms` changed");
        }
        computed.forEach((column, digest) -> {
            if (!digest.equals(before.computed.getOrDefault(column, digest))) {
                reasons.add("the expression that computes `" + column + "` changed");
            }
        });
        return reasons;
    }

    /** Whether a column has come, moved or changed its type, so that stored rows may lack its values. */
    public boolean needsMoreThan(JobShape before) {
        return !withoutAudit(columns)
                .equals(withoutAudit(before.columns).stream()
                        .filter(column -> columns.containsKey(column.getKey()))
                        .toList());
    }

    private static List<Map.Entry<String, String>> withoutAudit(Map<String, String> columns) {
        return columns.entrySet().stream()
                .filter(column -> !AuditColumns.NAMES.contains(column.getKey()))
                .toList();
    }
}
