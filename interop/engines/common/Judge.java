import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.PrintStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Compares what an engine reads with the samples, and reports each difference. */
final class Judge {
    private final String label;
    private final Engine engine;

    /** Patterns of the differences that no file can avoid. */
    private final List<String> known;

    /** A file, since the engines log to standard output. */
    private final PrintStream report = new PrintStream(System.getProperty("report"));

    private int passed;
    private int expected;
    private int failed;

    private Judge(String label, Engine engine) throws IOException {
        this.label = label;
        this.engine = engine;
        known = Files.readAllLines(Path.of(System.getProperty("known.differences"))).stream()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .toList();
    }

    /** Ends the process. The name of each database ends with the version of Hive that it was written for. */
    static void run(String label, Engine engine, List<String> databases) throws IOException {
        Judge judge = new Judge(label, engine);
        for (String database : databases) {
            for (Table table : Table.forHive(Integer.parseInt(database.substring(database.length() - 1)))) {
                engine.name(database, table).ifPresent(name -> judge.check(database + "." + table.name(), name, table));
            }
        }
        judge.report.println("%s: %d passed, %d known differences, %d failed"
                .formatted(label, judge.passed, judge.expected, judge.failed));
        System.exit(judge.failed == 0 && judge.passed > 0 ? 0 : 1);
    }

    private void check(String title, String name, Table table) {
        Sample sample = table.sample();
        for (Sample.Column column : sample.columns()) {
            tally(title + " values of " + column.name(), () -> compareValues(name, sample, column));
        }
        for (Sample.Filter filter : sample.filters()) {
            tally(
                    title + " where " + shortened(filter.sql()),
                    () -> compareIds(
                            engine.query("SELECT id FROM " + name + " WHERE " + filter.sql()), sample, filter.matches()));
        }
        if (table.bucketed() && engine.bucket(name, 1).isPresent()) {
            tally(title + " buckets", () -> {
                List<List<Object>> found = new ArrayList<>();
                for (int number = 1; number <= Table.BUCKETS; number++) {
                    found.addAll(engine.query(engine.bucket(name, number).orElseThrow()));
                }
                return compareIds(found, sample, id -> true);
            });
        }
    }

    private Optional<String> compareValues(String name, Sample sample, Sample.Column column) throws Exception {
        List<List<Object>> rows = engine.query("SELECT id, " + asText(column) + " FROM " + name);
        for (List<Object> row : rows.stream().sorted(Comparator.comparing(Judge::id)).toList()) {
            String want = canonical(column, column.value().apply(id(row)));
            String got = canonical(column, row.get(1));
            if (!Objects.equals(want, got)) {
                return Optional.of("row " + id(row) + " has " + shortened(got) + " for " + shortened(want));
            }
        }
        return compareIds(rows, sample, id -> true);
    }

    /** The engine spells its own times, so that no client's calendar or zone comes between. */
    private static String asText(Sample.Column column) {
        return column.type().matches("date|timestamp") ? "CAST(" + column.name() + " AS VARCHAR(40))" : column.name();
    }

    private static String canonical(Sample.Column column, Object value) {
        if (value == null) {
            return null;
        }
        if (column.type().equals("timestamp")) {
            return LocalDateTime.parse(value.toString().replace(' ', 'T')).toString();
        }
        return column.type().startsWith("decimal")
                ? new BigDecimal(value.toString()).stripTrailingZeros().toPlainString()
                : value.toString();
    }

    private static Optional<String> compareIds(List<List<Object>> rows, Sample sample, IntPredicate matches) {
        List<Integer> want = IntStream.rangeClosed(1, sample.rows()).filter(matches).boxed().toList();
        List<Integer> got = rows.stream().map(Judge::id).sorted().toList();
        return got.equals(want)
                ? Optional.empty()
                : Optional.of(got.size() + (got.size() == want.size() ? " other" : "") + " rows for " + want.size());
    }

    private static int id(List<Object> row) {
        return Integer.parseInt(row.get(0).toString());
    }

    private void tally(String title, Callable<Optional<String>> comparison) {
        Optional<String> difference;
        try {
            difference = comparison.call();
        } catch (Exception e) {
            e.printStackTrace();
            Throwable cause = e;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            difference = Optional.of(cause.toString().lines().findFirst().orElseThrow());
        }
        if (difference.isEmpty()) {
            passed++;
            return;
        }
        String line = label + " " + title + ": " + difference.get();
        if (known.stream().anyMatch(line::matches)) {
            expected++;
            report.println("known   " + line);
        } else {
            failed++;
            report.println("FAILED  " + line);
        }
    }

    private static String shortened(String text) {
        return text == null ? "NULL" : escaped(text.length() > 60 ? text.substring(0, 20) + "..." : text);
    }

    /** As inside a JSON string, for text that has no quotes. */
    static String escaped(String text) {
        return text.chars()
                .mapToObj(c -> c == '\\' ? "\\\\" : c < ' ' ? "\\u%04x".formatted(c) : Character.toString(c))
                .collect(joining());
    }
}
