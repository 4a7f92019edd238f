package forager.core.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class Utf8TextTest {
    /** The bytes on both sides of every boundary in UTF-8's rules. */
    private static final byte[] EDGES = HexFormat.of().parseHex("417f808f909fa0bfc0c1c2dfe0e1ecedeeeff0f1f3f4f5ff");

    @Test
    void takesExactlyWhatJavaDecodesWithoutReplacing() {
        int kinds = EDGES.length;
        for (int n = 0; n < kinds * kinds * kinds * kinds; n++) {
            // After ASCII of each length, so that the four bytes lie anywhere in a word.
            byte[] text = new byte[n % 11 + 4];
            for (int i = 1, rest = n; i <= 4; i++, rest /= kinds) {
                text[text.length - i] = EDGES[rest % kinds];
            }
            boolean survives = Arrays.equals(new String(text, UTF_8).getBytes(UTF_8), text);
            assertThat(Utf8Text.isValid(text, 0, text.length))
                    .as(() -> HexFormat.of().formatHex(text))
                    .isEqualTo(survives);
        }
    }
}
