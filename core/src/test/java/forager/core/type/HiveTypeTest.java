package forager.core.type;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HiveTypeTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            INTEGER                                | int
            Decimal                                | decimal(10,0)
            decimal( 12 , 2 )                      | decimal(12,2)
            map<varchar(3), array<struct<a:date>>> | map<varchar(3),array<struct<a:date>>>
            """)
    void readsHivesSpelling(String text, String canonical) {
        assertThat(HiveType.parse(text)).hasToString(canonical).isEqualTo(HiveType.parse(canonical));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            strng         | Did you mean `string`?
            decimal(39,0) | the precision is 1 to 38
            varchar       | `(` is missing
            array<int     | `>` is missing
            int>          | it should end before `>`
            """)
    void explainsMistakes(String text, String message) {
        assertThatThrownBy(() -> HiveType.parse(text)).hasMessageContaining(message);
    }

    @Test
    void refusesEndlessNesting() {
        assertThatThrownBy(() -> HiveType.parse("array<".repeat(100_000))).hasMessageContaining("64 levels");
    }
}
