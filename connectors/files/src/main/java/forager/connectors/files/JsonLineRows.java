package forager.connectors.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import forager.core.batch.RowCollector;
import forager.core.batch.RowSink;
import forager.core.source.Input;
import forager.core.type.Column;
import forager.core.value.BadValue;
import forager.core.value.Utf8Text;
import forager.formats.cells.Json;
import forager.formats.cells.TextCells;
import forager.formats.delimited.TextInput;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** The objects of a JSON Lines file, where a broken line is one bad row. */
final class JsonLineRows extends ChunkedRows {
    static final int LONGEST_ROW_CHARACTERS = 16 << 20;
    private static final int PEEK_BYTES = 256;
    private static final int SURVEY_BYTES = 256 << 10;
    private static final String BYTE_ORDER_MARK = "\ufeff";
    private static final Pattern SPANS_LINES = Pattern.compile("\\s*(\\[|\\{[ \\t]*[\\r\\n])");

    private final LineReader reader;
    private final SampledKeys keys;

    private JsonLineRows(InputDocument document, Input.Files input, InputStream utf8, SampledKeys keys) {
        super(document, input);
        this.keys = keys;
        reader = new LineReader(document.name(), utf8, input.encoding(), LONGEST_ROW_CHARACTERS);
    }

    /** The rows of a JSON document, however it is laid out. */
    static NamedRows open(InputDocument document, Input.Files input, SampledKeys keys) throws IOException {
        PushbackInputStream utf8 =
                new PushbackInputStream(TextInput.asUtf8(document.bytes(), input.encoding()), PEEK_BYTES);
        byte[] start;
        try {
            start = utf8.readNBytes(PEEK_BYTES);
        } catch (CharacterCodingException e) {
            throw TextInput.notText(document.name(), 1, input.encoding());
        }
        int from = new String(start, UTF_8).startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.getBytes(UTF_8).length : 0;
        utf8.unread(start, from, start.length - from);
        return SPANS_LINES
                        .matcher(new String(start, from, start.length - from, UTF_8))
                        .lookingAt()
                ? new JsonStreamRows(document, input, utf8, keys)
                : new JsonLineRows(document, input, utf8, keys);
    }

    /** The survey comes before a table's splits, so it has threads of its own. They end with its last chunk. */
    @Override
    Set<String> survey(Set<String> enough, int threads) throws IOException {
        JsonSurvey survey = new JsonSurvey(document, enough);
        Relay relay = new Relay(turn -> new Surveyor(survey, enough, turn));
        relay.lead(() -> {
            for (int i = 1; i < Math.min(threads, Relay.MOST_THREADS) && enough.isEmpty(); i++) {
                new Thread(relay::help, "forager-survey-" + i).start();
            }
        });
        return survey.names();
    }

    private final class Surveyor implements Relay.Worker {
        private final LineReader.Lines lines = new LineReader.Lines();
        private final FlatJson flat = new FlatJson(List.of());
        private final JsonRow row = new JsonRow();
        private final JsonSurvey all;
        private final Set<String> enough;
        private final Relay.Turn turn;

        Surveyor(JsonSurvey all, Set<String> enough, Relay.Turn turn) {
            this.all = all;
            this.enough = enough;
            this.turn = turn;
        }

        @Override
        public boolean take() throws IOException {
            lines.clear();
            return !all.hasEnough() && reader.fill(lines, SURVEY_BYTES, RowSink.BATCH_ROWS);
        }

        @Override
        public void work() {
            JsonSurvey own = new JsonSurvey(document, enough);
            for (int i = 0; i < lines.size() && !own.hasEnough(); i++) {
                if (flat.scan(lines.text(), lines.start(i), lines.end(i))) {
                    if (flat.hasNewNames()) {
                        own.add(flat.takeNewNames());
                    }
                } else if (parse(lines, i, row)) {
                    row.addTo(own);
                }
            }
            turn.await();
            all.add(own);
            all.count(lines.size(), keys);
        }
    }

    @Override
    Chunk newChunk(List<Column> columns) {
        LineReader.Lines lines = new LineReader.Lines();
        TextCells cells = new TextCells(TextCells.Syntax.JSON, spellings(/* commaIsLikely= */ false), columns);
        FlatJson flat = new FlatJson(Column.names(columns));
        JsonRow row = new JsonRow();
        return new Chunk() {
            @Override
            public boolean fill(long bytes) throws IOException {
                lines.clear();
                return reader.fill(lines, bytes, RowSink.BATCH_ROWS);
            }

            @Override
            public void decode(RowCollector output) {
                for (int i = 0; i < lines.size(); i++) {
                    boolean isFlat = flat.scan(lines.text(), lines.start(i), lines.end(i));
                    if (isFlat) {
                        if (flat.hasNewNames()) {
                            keys.check(document, flat.takeNewNames());
                        }
                        flat.addTo(cells, lines.number(i));
                    }
                    if (!isFlat || cells.hasEnough() || i == lines.size() - 1) {
                        cells.decode(lines.text(), 0, cells.rows(), output);
                        cells.truncate(0);
                    }
                    if (!isFlat && parse(lines, i, row)) {
                        row.addTo(output, cells, names -> keys.check(document, names));
                    }
                }
            }
        };
    }

    /** False if the line is empty or a comment. */
    private boolean parse(LineReader.Lines lines, int index, JsonRow row) {
        long line = lines.number(index);
        String json;
        try {
            json = Utf8Text.decode(lines.text(), lines.start(index), lines.end(index));
        } catch (BadValue e) {
            throw TextInput.notText(document.name(), line, input.encoding());
        }
        try {
            // Files that were joined keep their byte order marks.
            Object value = Json.parse(json.startsWith(BYTE_ORDER_MARK) ? json.substring(1) : json);
            if (value == null && !json.strip().equals("null")) {
                return false;
            }
            row.set(line, value);
        } catch (BadValue e) {
            row.setFlawed(line, json, e.getMessage());
        }
        return true;
    }
}
