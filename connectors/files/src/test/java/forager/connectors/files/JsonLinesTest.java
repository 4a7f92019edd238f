package forager.connectors.files;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonLinesTest {
    @TempDir
    Path folder;

    private Load load(String text, String keys) throws IOException {
        return Load.of(Files.writeString(folder.resolve("a.jsonl"), text.replace('\'', '"')), keys);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'id':1,'name':'Zoë'}\n{'id':2}\n",
                "\ufeff// export\r\n{'ID':1,'Name':'Zo\\u00eb',}\r\n  \r\n{'name':null,'id':'2'}",
                "[{'id':1.0,'name':'Zoë'},{'id':2e0}]",
                "{\n  'id': 1,\n  'name': 'Zoë'\n}\n{\n  'id': 2\n}\n"
            })
    void filesAsPeopleSaveThemGiveTheCleanResult(String text) throws IOException {
        assertThat(load(text, "types: {id: int}").rows()).containsExactly("[1, Zoë]", "[2, ∅]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-999", "NaN"})
    void aNullMarkerNeedsNoQuotes(String marker) throws IOException {
        String text = "{'a':%1$s}\n{'a':'%1$s'}\n{'a':1}".formatted(marker);
        assertThat(load(text, "types: {a: int}, null-marker: '" + marker + "'").rows())
                .containsExactly("[∅]", "[∅]", "[1]");
    }

    @Test
    void aKeyThatComesLateIsAColumn() throws IOException {
        Load load = load("{'a':1}\n".repeat(5000) + "{'b':2}", "");
        assertThat(load.columns()).containsExactly("a", "b");
        assertThat(load.rows()).hasSize(5001).startsWith("[1, ∅]").endsWith("[∅, 2]");
    }

    @Test
    void withoutTypesEveryDigitStays() throws IOException {
        assertThat(load("{'n':12345678901234567890.10,'o':{'a': [1.50, null, 'x\\ny', true]}}", "")
                        .rows())
                .containsExactly("[12345678901234567890.10, {\"a\":[1.50,null,\"x\\ny\",true]}]");
    }

    @Test
    void nestedValuesFillNestedTypesAndABadOneLeavesNothingBehind() throws IOException {
        Load load = load("""
                {'m':{'1':[{'Day':'2024-01-31','n':1},null]},'s':{'x':1.5}}
                {'m':{'2':[{'n':2},{'day':'2024-01-01','n':'bad'}]}}
                {'m':{'1':[],'01':[]}}
                {'m':{},'s':{'y':1}}
                {'m':[1]}
                {'m':{'3':[{'n':3}]},'s':null}
                """, "types: {m: 'map<int,array<struct<day:date,n:int>>>', s: 'struct<x:double>'}");
        assertThat(load.rows()).containsExactly("[{1=[[2024-01-31, 1], null]}, [1.5]]", "[{3=[[null, 3]]}, ∅]");
        assertThat(load.bad())
                .extracting(bad -> bad.key() + " " + bad.column())
                .containsExactly("line 2 m", "line 3 m", "line 4 s", "line 5 m");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '§', textBlock = """
            {'a':             | not valid JSON at character 6
            {'a':1}{'a':2}    | more than one JSON value
            {'a':1,'a':2}     | the key `a` comes twice
            {'a':1,'A':2}     | the same column name
            null              | not a JSON object
            {'a':'\\ud800'}   | half of a
            """)
    void aBrokenLineIsOneBadRow(String line, String reason) throws IOException {
        Load load = load("{'a':1}\n" + line + "\n{'a':3}", "");
        assertThat(load.rows()).containsExactly("[1]", "[3]");
        assertThat(load.bad()).singleElement().satisfies(bad -> {
            assertThat(bad.key()).isEqualTo("line 2");
            assertThat(bad.reason()).contains(reason);
        });
    }

    @Test
    void refusesWhatIsPastALimit() {
        assertThatThrownBy(() -> load("{'a':" + "[".repeat(100_000), ""))
                .hasMessageContaining("a.jsonl:1:")
                .hasMessageContaining("64 levels");
        assertThatThrownBy(() -> load(
                        IntStream.range(0, 10_001)
                                .mapToObj(i -> "{'k" + i + "':1}")
                                .collect(joining("\n")),
                        ""))
                .hasMessageContaining("limit of 10000");
    }
}
