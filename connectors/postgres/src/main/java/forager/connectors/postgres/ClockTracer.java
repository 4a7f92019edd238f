package forager.connectors.postgres;

import static java.util.Objects.requireNonNull;

import forager.core.Lists;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Follows an expression of a plan into the functions, subqueries and {@code WITH} queries that it uses, in search of the clock. */
final class ClockTracer {
    /** From the least to the most that an expression has to do with the time at which it is read. */
    enum Dependence {
        NONE,
        /** It is one of several values, of which some depend on the clock. The plan does not say which. */
        POSSIBLE,
        VARYING,
        /** It depends on the clock and on no row. */
        STAMP
    }

    private static final String NAME = "(\"(?:[^\"]|\"\")+\"|[\\p{L}_][\\p{L}\\w$]*)";
    private static final String WORD_FOR_NOW = "'(?:now|today|yesterday|tomorrow)'";

    private static final Pattern CLOCK_WORD = Pattern.compile("(?i)" + WORD_FOR_NOW);
    private static final Pattern CLOCK = Pattern.compile(
            "(?i)(?<![\\w.\"])((now|timeofday|(clock|statement|transaction)_timestamp)\\s*\\(\\s*\\)|(current_(date|time|timestamp)|localtime|localtimestamp)\\b)");

    /** A time that is spelled as text, in a plan or in a function's source. */
    private static final Pattern SPELLED_CLOCK =
            Pattern.compile("(?i)" + WORD_FOR_NOW + "(?:::(?:cstring|text)\\)?)?(?=::(?:date|time))");

    private static final Pattern CHANCE =
            Pattern.compile("(?<![\\w\"])(random|gen_random_uuid|uuid_generate_v[14]|uuidv[47])\\(\\)");

    /** All that an expression may hold beside the clock and still depend on no row: casts, and calls that are no aggregate's. */
    private static final Pattern CONSTANT = Pattern.compile(
            "::[a-z ]+(\\([\\d,]+\\)[a-z ]*)?|EXTRACT\\(\\w+ FROM|AT TIME ZONE|\\b(to_char|date|date_trunc|date_part|timezone|floor|round)\\(");

    private static final Pattern COLUMN = Pattern.compile(NAME + "\\." + NAME + "(?![\\p{L}\\w$(])");
    private static final Pattern CALL = Pattern.compile("(?:" + NAME + "\\.)?" + NAME + "\\((\\))?");

    /** PostgreSQL 17 replaced the first form with the second. */
    private static final Pattern SUBQUERY = Pattern.compile("(\\$\\d+)|\\(((?:Init|Sub)Plan \\d+)\\)(?:\\.col\\d+)?");

    private static final Pattern READS_TABLE = Pattern.compile("(?i)\\bselect\\b[^;]*?(?<!epoch)\\sfrom\\s");

    private final List<PlanNode> steps;
    private final Function<String, List<String>> sourcesOfFunction;
    private final boolean spellsClock;

    /** Each is followed once, since functions and {@code WITH} queries may use themselves. */
    private final Map<Object, Dependence> followed = new HashMap<>();

    /** @param sourcesOfFunction gives the definitions of the users' functions of a name */
    ClockTracer(String query, PlanNode plan, Function<String, List<String>> sourcesOfFunction) {
        this.sourcesOfFunction = sourcesOfFunction;
        steps = plan.all().toList();
        spellsClock = CLOCK_WORD.matcher(query).find();
    }

    static boolean mentionsClock(String sql) {
        return CLOCK.matcher(sql).find() || CLOCK_WORD.matcher(sql).find();
    }

    /** @param alternatives of which a value is one, as with the branches of a {@code UNION ALL} */
    Dependence ofEither(List<String> alternatives) {
        List<Dependence> each = alternatives.stream().map(this::of).distinct().toList();
        return each.size() == 1 ? each.get(0) : atMost(Dependence.VARYING, each);
    }

    private Dependence of(String expression) {
        List<Dependence> parts = new ArrayList<>();
        // The parser turns 'today'::date into a constant.
        if (spellsClock && expression.matches("(?s).*'\\d{4}-[^']*'::.*")) {
            parts.add(Dependence.POSSIBLE);
        }
        String rest = SPELLED_CLOCK.matcher(expression).replaceAll("now()").replaceAll("'[^']*'", "");
        rest = trace(rest, CLOCK, parts, unused -> Dependence.STAMP);
        rest = trace(rest, CHANCE, parts, unused -> Dependence.VARYING);
        rest = trace(rest, SUBQUERY, parts, this::ofSubquery);
        rest = trace(rest, COLUMN, parts, column -> ofColumn(unquoted(column.group(1)), column.group(2)));
        rest = trace(rest, CALL, parts, this::ofCall);
        boolean noRow = !parts.contains(Dependence.POSSIBLE)
                && !parts.contains(Dependence.VARYING)
                && CONSTANT.matcher(rest).replaceAll("").matches("[-+*/|(),.\\d\\s]*");
        return atMost(noRow ? Dependence.STAMP : Dependence.VARYING, parts);
    }

    /** Notes what each match depends on, and returns the text without those that are stamps. */
    private static String trace(
            String text, Pattern pattern, List<Dependence> found, Function<MatchResult, Dependence> follow) {
        return pattern.matcher(text).replaceAll(match -> {
            Dependence part = follow.apply(match);
            found.add(part);
            return part == Dependence.STAMP ? "" : "$0";
        });
    }

    private Dependence ofSubquery(MatchResult reference) {
        String name = Pattern.quote(reference.group(1) != null ? reference.group(1) : reference.group(2));
        return once(
                name,
                () -> ofEither(steps.stream()
                        .filter(step -> step.get("Subplan-Name").matches("(.*[ ,])?" + name + "([ ,)].*)?"))
                        .flatMap(step -> step.outputs().stream())
                        .filter(output -> !output.isEmpty())
                        .map(output -> output.get(0))
                        .toList()));
    }

    private Dependence ofColumn(String alias, String column) {
        return once(
                List.of(alias, column),
                () -> steps.stream()
                        .filter(step -> step.get("Alias").equals(alias))
                        .findFirst()
                        .map(scan -> ofScanned(scan, column))
                        .orElse(Dependence.NONE));
    }

    private Dependence ofScanned(PlanNode scan, String column) {
        if (!scan.get("Function-Call").isEmpty()) {
            return atMost(Dependence.POSSIBLE, List.of(of(scan.get("Function-Call"))));
        }
        List<PlanNode> sources = scan.get("Node-Type").equals("Subquery Scan")
                ? scan.inputs()
                : steps.stream()
                        .filter(step -> step.get("Subplan-Name").equals("CTE " + scan.get("CTE-Name")))
                        .toList();
        List<String> values = sources.stream()
                .flatMap(source -> source.outputs().stream())
                .flatMap(List::stream)
                .toList();
        // A plan does not name a subquery's columns. But one that is only passed on mostly keeps its name.
        List<String> namesakes =
                values.stream().filter(value -> passesOn(value, column)).toList();
        if (!namesakes.isEmpty()) {
            return ofEither(namesakes);
        }
        List<String> used = COLUMN.matcher(scan.outputs().toString())
                .results()
                .map(other -> other.group(2))
                .toList();
        List<Dependence> candidates = values.stream()
                .filter(value -> used.stream().noneMatch(other -> passesOn(value, other)))
                .map(this::of)
                .toList();
        return atMost(
                candidates.contains(Dependence.NONE) || candidates.contains(Dependence.POSSIBLE)
                        ? Dependence.POSSIBLE
                        : candidates.contains(Dependence.VARYING) ? Dependence.VARYING : Dependence.STAMP,
                candidates);
    }

    private static boolean passesOn(String value, String column) {
        Matcher plain = COLUMN.matcher(value);
        return plain.matches() && plain.group(2).equals(column);
    }

    private Dependence ofCall(MatchResult call) {
        boolean hasArguments = call.group(3) == null;
        return atMost(
                hasArguments ? Dependence.VARYING : Dependence.STAMP, List.of(ofFunction(unquoted(call.group(2)))));
    }

    private Dependence ofFunction(String name) {
        return once(
                Set.of(name), () -> atMost(Dependence.STAMP, Lists.map(sourcesOfFunction.apply(name), this::ofSource)));
    }

    private Dependence ofSource(String definition) {
        String code = definition.replaceAll("--.*|(?s:/\\*.*?\\*/)|pg_catalog\\.", "");
        List<Dependence> parts = new ArrayList<>();
        trace(SPELLED_CLOCK.matcher(code).replaceAll("now()"), CLOCK, parts, unused -> Dependence.STAMP);
        trace(code, CHANCE, parts, unused -> Dependence.VARYING);
        trace(code, CALL, parts, call -> ofFunction(unquoted(call.group(2))));
        // It may become a time, as in CAST('today' AS date), or stay a word.
        if (parts.stream().allMatch(Dependence.NONE::equals)
                && CLOCK_WORD.matcher(code).find()) {
            return Dependence.POSSIBLE;
        }
        boolean mayDiffer = READS_TABLE.matcher(code).find() || parts.contains(Dependence.VARYING);
        return atMost(mayDiffer ? Dependence.VARYING : Dependence.STAMP, parts);
    }

    private Dependence once(Object key, Supplier<Dependence> follow) {
        if (followed.putIfAbsent(key, Dependence.NONE) == null) {
            followed.put(key, follow.get());
        }
        return requireNonNull(followed.get(key));
    }

    /** The greatest of the parts, up to a limit. */
    private static Dependence atMost(Dependence limit, List<Dependence> parts) {
        Dependence greatest = parts.stream().max(Comparator.naturalOrder()).orElse(Dependence.NONE);
        return Collections.min(List.of(limit, greatest));
    }

    private static String unquoted(String name) {
        return name.startsWith("\"")
                ? name.substring(1, name.length() - 1).replace("\"\"", "\"")
                : name.toLowerCase(Locale.ROOT);
    }
}
