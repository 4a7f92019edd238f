package forager.formats.cells;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import forager.core.type.HiveType;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NumberSpellingTest {
    @ParameterizedTest
    @CsvSource({"double, -?[0-9.]*", "int, -?[0-9]*"})
    void onlyDigitsASignAndCertainPointsArePlain(String type, String plain) {
        NumberSpelling spelling = new NumberSpelling(null, false, HiveType.parse(type));
        Random random = new Random(1);
        for (int round = 0; round < 5000; round++) {
            byte[] text = new byte[random.nextInt(24)];
            for (int i = 0; i < text.length; i++) {
                text[i] = (byte)
                        (random.nextInt(20) == 0
                                ? random.nextInt(256)
                                : "01234567890123456789./:-".charAt(random.nextInt(24)));
            }
            int to = random.nextInt(text.length + 1);
            int from = random.nextInt(to + 1);
            String cell = new String(text, from, to - from, ISO_8859_1);

            assertThat(spelling.isPlain(text, from, to)).as(cell).isEqualTo(cell.matches(plain));
        }
    }
}
