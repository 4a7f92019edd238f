package forager.connectors.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import forager.core.batch.RowCollector;
import forager.core.source.Input;
import forager.formats.cells.Json;
import forager.formats.cells.TextCells;
import forager.formats.delimited.TextInput;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.util.Set;
import org.apache.commons.io.input.CloseShieldInputStream;

/** The objects of a JSON file that is one array, or whose objects span lines. It has one reader, and cannot go on after an error. */
final class JsonStreamRows extends NamedRows {
    /** The parser reads so far ahead at most. */
    private static final int BUFFER_CHARACTERS = 32 << 10;

    private final JsonParser parser;
    private final SampledKeys keys;
    private final JsonRow row = new JsonRow();
    private long line = 1;
    private long rowCharacters;

    JsonStreamRows(InputDocument document, Input.Files input, InputStream utf8, SampledKeys keys) throws IOException {
        super(document, input);
        this.keys = keys;
        parser = Json.FACTORY.createParser(limited(utf8));
    }

    /** The document's characters, with a limit on those of one row. */
    private Reader limited(InputStream utf8) {
        return new InputStreamReader(CloseShieldInputStream.wrap(utf8), UTF_8.newDecoder()) {
            @Override
            public int read(char[] buffer, int offset, int length) throws IOException {
                if (rowCharacters > JsonLineRows.LONGEST_ROW_CHARACTERS + BUFFER_CHARACTERS) {
                    throw TextInput.tooLong(document.name(), line, JsonLineRows.LONGEST_ROW_CHARACTERS + " characters");
                }
                try {
                    int count = super.read(buffer, offset, length);
                    rowCharacters += count;
                    return count;
                } catch (CharacterCodingException e) {
                    throw TextInput.notText(document.name(), line, input.encoding());
                }
            }
        };
    }

    @Override
    Set<String> survey(Set<String> enough, int threads) throws IOException {
        JsonSurvey survey = new JsonSurvey(document, enough);
        while (!survey.hasEnough() && next()) {
            row.addTo(survey);
            survey.count(1, keys);
        }
        return survey.names();
    }

    @Override
    void read(RowCollector output, ReaderPool readers) throws IOException {
        TextCells decoder =
                new TextCells(TextCells.Syntax.JSON, spellings(/* commaIsLikely= */ false), output.columns());
        while (next()) {
            row.addTo(output, decoder, names -> keys.check(document, names));
        }
    }

    private boolean next() throws IOException {
        try {
            rowCharacters = 0;
            JsonToken token = parser.nextToken();
            while (token == JsonToken.END_ARRAY
                    || (token == JsonToken.START_ARRAY
                            && parser.getParsingContext().getParent().inRoot())) {
                token = parser.nextToken();
            }
            if (token == null) {
                return false;
            }
            line = parser.currentTokenLocation().getLineNr();
            row.set(line, Json.read(parser));
            return true;
        } catch (JsonProcessingException e) {
            throw document.error(
                    parser.currentLocation().getLineNr(), "Cannot read this line: " + Json.explain(e) + ".");
        }
    }
}
