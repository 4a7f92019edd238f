package forager.connectors.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import forager.core.ForagerException;
import forager.core.batch.RowCollector;
import forager.core.batch.RowSink;
import forager.core.source.Input;
import forager.core.source.SourceSpec;
import forager.core.type.Column;
import forager.core.value.ByteBuilder;
import forager.formats.cells.ColumnNames;
import forager.formats.cells.TextCells;
import forager.formats.delimited.Records;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows of a CSV or TSV file. Empty rows and repeats of the header are passed over. */
final class CsvFileRows extends ChunkedRows {
    private static final int SAMPLE_BYTES = 256 << 10;
    private static final int SAMPLE_LINES = 100;
    private static final int FLAW_BYTES = 200;
    private static final Pattern TOTAL =
            Pattern.compile("(?i)\\s*((grand )?totals?|sum|summe|gesamt|合计|总计)\\s*[:：]?\\s*");

    private final CsvShape shape;
    private final Records records;
    private final byte[] nullMarker;
    private final boolean guessed;
    private final boolean selective;
    private final boolean hasNullMarker;
    private final List<String> headings;
    private final List<String> names;
    private final int namedWidth;

    /** The heading of the last named field, by which a repeat of the header is suspected. */
    private final byte[] lastHeading;

    /** Whether some field has no name, and so must be empty. */
    private final boolean hasGaps;

    /** Whether {@link #records} is at a row that no chunk has taken yet. */
    private boolean pending;

    /** That row, if it cannot be cut into the columns. */
    private @Nullable Flaw flaw;

    /** Which fields of the last row that a chunk took have a value. It is kept only if {@link #guessed}. */
    private final boolean[] filledAbove;

    /** @param reason a clause that says why the row is unusable */
    private record Flaw(long line, String text, String reason) {}

    CsvFileRows(InputDocument document, Input.Syntax syntax, Input.Files input, SourceSpec spec) throws IOException {
        super(document, input);
        InputStream bytes = new BufferedInputStream(document.bytes());
        List<String> sample = sample(bytes, input);
        boolean empty = sample.stream().allMatch(String::isBlank);
        if (empty && !spec.purpose().allowEmpty()) {
            throw ForagerException.invalid(document.name()
                    + " is empty, as a failed export would leave it. Remove it, or set `allow-empty: true`.");
        }
        shape = empty ? new CsvShape(",", 0, false, false) : CsvShape.of(document, sample, syntax, input);
        records = new Records(
                document.name(),
                bytes,
                input.dialect().with(shape.delimiter(), input.encoding()),
                shape.padded() ? Records.Rules.PADDED_CSV : Records.Rules.CSV);
        records.skipLines(shape.headerLine() - 1);
        guessed = input.headerLine() == null;
        nullMarker =
                Objects.requireNonNullElse(input.dialect().nullString(), "").getBytes(UTF_8);
        hasNullMarker = nullMarker.length > 0;
        selective = !spec.columns().isEmpty();
        headings = shape.headerLine() == 0 ? spec.columns() : headings();
        names = headings.stream().map(ColumnNames::of).toList();
        namedWidth = IntStream.range(0, names.size())
                        .filter(i -> !names.get(i).isEmpty())
                        .max()
                        .orElse(-1)
                + 1;
        lastHeading = (namedWidth == 0 ? "" : headings.get(namedWidth - 1)).getBytes(UTF_8);
        hasGaps = !selective && names.contains("");
        filledAbove = new boolean[names.size()];
        checkNames(spec);
    }

    /** The first whole lines, which stay in the stream. A byte that does not fit the encoding is left for the real read to find. */
    private static List<String> sample(InputStream bytes, Input.Files input) throws IOException {
        bytes.mark(SAMPLE_BYTES);
        byte[] start = bytes.readNBytes(SAMPLE_BYTES);
        bytes.reset();
        String text = new String(start, input.encoding());
        List<String> lines = text.substring(text.startsWith("\ufeff") ? 1 : 0)
                .lines()
                .limit(SAMPLE_LINES + Objects.requireNonNullElse(input.headerLine(), 0))
                .toList();
        return start.length == SAMPLE_BYTES && lines.size() > 1 ? lines.subList(0, lines.size() - 1) : lines;
    }

    private List<String> headings() throws IOException {
        List<@Nullable String> cells = nextRecord() ? cells() : null;
        if (cells == null
                || cells.stream()
                        .allMatch(cell -> cell == null || ColumnNames.of(cell).isEmpty())) {
            throw document.error(
                    shape.headerLine(), "Expected the column names on this line. Set `header-line` to theirs.");
        }
        return cells.stream().map(cell -> Objects.requireNonNullElse(cell, "")).toList();
    }

    private void checkNames(SourceSpec spec) {
        ColumnNames.checkCount(names.size(), document.name());
        Map<String, Integer> seen = new HashMap<>();
        for (int i = 0; i < names.size(); i++) {
            String name = names.get(i);
            if (headings.get(i).indexOf('\0') >= 0) {
                throw document.error(
                        records.line(), "The header holds NUL characters. If the file is UTF-16, set `encoding`.");
            }
            if (guessed && shape.headerLine() > 0 && CsvShape.isNumberOrDate(headings.get(i))) {
                throw document.error(
                        records.line(),
                        "`" + headings.get(i) + "` looks like a value, not like the name of a column. Set"
                                + " `header-line` to the line of the names, or to 0 and list them in `columns`.");
            }
            Integer earlier = seen.put(name, i + 1);
            if (earlier != null
                    && !name.isEmpty()
                    && (!selective || spec.columns().stream().anyMatch(name::equalsIgnoreCase))) {
                throw document.error(
                        records.line(),
                        "Fields " + earlier + " and " + (i + 1) + " are both named `" + name
                                + "`. Rename one, or set `header-line` if the names are on another line.");
            }
        }
    }

    @Override
    Set<String> survey(Set<String> enough, int threads) throws IOException {
        // A title that was taken for the header shows in the row below it.
        advance();
        return names.stream().filter(name -> !name.isEmpty()).collect(Collectors.toCollection(LinkedHashSet::new));
    }

    @Override
    Chunk newChunk(List<Column> columns) {
        return new CsvChunk(columns);
    }

    /** Only the start of a file tells where its rows end, so a chunk is cut into fields as it is taken. */
    private final class CsvChunk implements Chunk {
        private final ByteBuilder text = new ByteBuilder();
        private final TextCells cells;

        /** For each column, its field, or -1. */
        private final int[] fields;

        private final List<Flaw> flaws = new ArrayList<>();

        /** For each flaw, how many good rows come before it. */
        private final List<Integer> places = new ArrayList<>();

        CsvChunk(List<Column> columns) {
            cells = new TextCells(
                    TextCells.Syntax.FIELDS, spellings(shape.delimiter().equals(";")), columns);
            fields = columns.stream()
                    .mapToInt(column -> names.lastIndexOf(column.name()))
                    .toArray();
        }

        @Override
        public boolean fill(long bytes) throws IOException {
            text.truncate(0);
            cells.truncate(0);
            flaws.clear();
            places.clear();
            if (!pending) {
                advance();
            }
            long flawedBytes = 0;
            while (pending && text.size() + cells.bytes() + flawedBytes < bytes && cells.rows() < RowSink.BATCH_ROWS) {
                if (flaw != null) {
                    flawedBytes += FLAW_BYTES + flaw.text().length();
                    add(flaw);
                    Arrays.fill(filledAbove, false);
                    advance();
                } else {
                    Flaw ifLast = guessed ? asTotal() : null;
                    copyRow();
                    advance();
                    if (ifLast != null && !pending) {
                        cells.truncate(cells.rows() - 1);
                        add(ifLast);
                    }
                }
            }
            return pending;
        }

        private void add(Flaw row) {
            flaws.add(row);
            places.add(cells.rows());
        }

        private void copyRow() {
            int shift = text.size() - records.start(0);
            text.add(records.array(), records.start(0), records.end(records.fields() - 1));
            cells.addRow(records.line());
            for (int column = 0; column < fields.length; column++) {
                int field = fields[column];
                if (field < 0 || isNull(field)) {
                    cells.setNull(column);
                } else {
                    cells.set(column, records.start(field) + shift, records.end(field) + shift);
                }
            }
        }

        @Override
        public void decode(RowCollector output) {
            int next = 0;
            for (int i = 0; i < flaws.size(); i++) {
                cells.decode(text.array(), next, places.get(i), output);
                output.reject(
                        flaws.get(i).line(), flaws.get(i).text(), flaws.get(i).reason());
                next = places.get(i);
            }
            cells.decode(text.array(), next, cells.rows(), output);
        }
    }

    /**
     * What is wrong with the row if it is the last: a word for "total", then only numbers and gaps, with a gap where the row above
     * has a value. It must see every row.
     */
    private @Nullable Flaw asTotal() {
        boolean newGap = false;
        for (int field = 1; field < filledAbove.length; field++) {
            boolean filled = field < records.fields() && isFilled(field);
            newGap |= filledAbove[field] && !filled && field < records.fields();
            filledAbove[field] = filled;
        }
        if (!newGap || isNull(0) || !TOTAL.matcher(records.text(0)).matches()) {
            return null;
        }
        List<@Nullable String> cells = cells();
        return cells.stream().skip(1).allMatch(cell -> cell == null || cell.isBlank() || CsvShape.isNumberOrDate(cell))
                ? new Flaw(
                        records.line(),
                        spelled(cells),
                        "it looks like a row of totals (if it is data, set `header-line`)")
                : null;
    }

    private boolean isFilled(int field) {
        return !records.isEmpty(field)
                && !isNull(field)
                && (startsVisibly(field) || !records.text(field).isBlank());
    }

    /** Moves on to the next row that is neither empty nor the header. */
    private void advance() throws IOException {
        pending = false;
        flaw = null;
        while (!pending && nextRecord()) {
            if (isOrdinary()) {
                pending = true;
            } else {
                List<@Nullable String> cells = cells();
                pending = !isEmptyRow(cells) && !(names.size() > 1 && shape.headerLine() > 0 && isHeader(cells));
                flaw = pending ? flawOf(cells) : null;
            }
        }
    }

    /** Whether a glance shows that the row is as wide as the header, and is neither that nor empty. */
    private boolean isOrdinary() {
        if (records.fields() != names.size() || hasGaps || records.holds(Math.max(0, namedWidth - 1), lastHeading)) {
            return false;
        }
        for (int field = 0; field < records.fields(); field++) {
            if (startsVisibly(field)) {
                return true;
            }
        }
        return false;
    }

    private boolean startsVisibly(int field) {
        return !records.isEmpty(field) && records.array()[records.start(field)] > ' ';
    }

    private boolean isEmptyRow(List<@Nullable String> cells) {
        // A marker for NULL is a value, and so is a pair of quotes in a file of one column.
        for (String cell : cells) {
            if (cell == null
                    ? hasNullMarker
                    : !cell.isBlank() || (names.size() == 1 && cell.isEmpty() && !hasNullMarker)) {
                return false;
            }
        }
        return true;
    }

    private boolean isHeader(List<@Nullable String> cells) {
        return cells.size() == headings.size()
                && Objects.equals(cells.get(namedWidth - 1), headings.get(namedWidth - 1))
                && IntStream.range(0, cells.size())
                        .allMatch(i -> ColumnNames.of(Objects.requireNonNullElse(cells.get(i), ""))
                                .equals(names.get(i)));
    }

    private @Nullable Flaw flawOf(List<@Nullable String> cells) {
        boolean misfit = cells.size() < namedWidth;
        for (int i = 0; i < cells.size(); i++) {
            if (i >= names.size()) {
                misfit |= !isBlank(cells.get(i));
            } else if (names.get(i).isEmpty() && !selective && !isBlank(cells.get(i))) {
                throw document.error(
                        records.line(),
                        "Field " + (i + 1) + " has a value, but no name on line " + shape.headerLine()
                                + ". If that line is a title, set `header-line` to the line of the names. Or list the `columns` to load.");
            }
        }
        return misfit
                ? new Flaw(
                        records.line(),
                        spelled(cells),
                        "it has " + cells.size() + " fields where there should be " + names.size())
                : null;
    }

    private boolean nextRecord() throws IOException {
        if (!records.next()) {
            return false;
        }
        if (records.isMisquoted()) {
            throw document.error(
                    records.line(),
                    "A quoted field in this row is never closed, or text follows its closing quote."
                            + " Write a quote inside quotes as \"\", or set `quotes: false` if quotes are plain text.");
        }
        return true;
    }

    private boolean isNull(int field) {
        return records.holds(field, nullMarker) && (shape.allQuoted() || !records.isQuoted(field));
    }

    private List<@Nullable String> cells() {
        @Nullable String[] cells = new String[records.fields()];
        for (int i = 0; i < cells.length; i++) {
            cells[i] = isNull(i) ? null : records.text(i);
        }
        return Arrays.asList(cells);
    }

    private String spelled(List<? extends @Nullable Object> cells) {
        return cells.stream().map(cell -> Objects.toString(cell, "")).collect(joining(shape.delimiter()));
    }

    private static boolean isBlank(@Nullable Object cell) {
        return cell == null || cell.toString().isBlank();
    }
}
