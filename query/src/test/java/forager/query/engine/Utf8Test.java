package forager.query.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import forager.core.value.Utf8Text;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class Utf8Test {
    private static final List<String> PIECES = List.of(
            ("00 61 7f 80 bf c0 c2 c3 df e0 e4 e4b8 ed eda080 ef f0 f09f f4 f48fbf f5 ff c280 c3bf e4b8ad e4b8bf ed9fbf"
                            + " ee8080 efbfbd efbfbf f09f9880 f48fb880 f48fb8 f48fb9 f48fbbbf f48fbfbe f48fbfbf")
                    .split(" "));

    private static final String HIGHEST = "f48fbfbf";

    @Test
    void anyBytesComeBackAndKeepTheirOrder() {
        Random random = new Random(5);
        List<byte[]> texts = Stream.generate(() -> random.ints(random.nextInt(5), 0, PIECES.size())
                        .mapToObj(PIECES::get)
                        .collect(Collectors.joining()))
                .limit(20_000)
                .distinct()
                .map(HexFormat.of()::parseHex)
                .sorted(Arrays::compareUnsigned)
                .toList();

        List<byte[]> carried =
                texts.stream().map(text -> Utf8.toDuckDb(text, 0, text.length)).toList();

        for (Predicate<byte[]> kind : List.<Predicate<byte[]>>of(Utf8Test::isPlain, text -> !holds(text, HIGHEST))) {
            assertThat(texts.stream()
                            .filter(kind)
                            .map(text -> Utf8.toDuckDb(text, 0, text.length))
                            .toList())
                    .isSortedAccordingTo(Arrays::compareUnsigned);
        }
        for (int i = 0; i < texts.size(); i++) {
            assertThat(Utf8.fromDuckDb(new String(carried.get(i), UTF_8))).isEqualTo(texts.get(i));
            if (isPlain(texts.get(i))) {
                assertThat(carried.get(i)).isEqualTo(texts.get(i));
            }
        }
    }

    private static boolean isPlain(byte[] text) {
        return Utf8Text.isValid(text, 0, text.length) && !holds(text, HIGHEST + "f48fb[89ab]");
    }

    private static boolean holds(byte[] text, String hex) {
        return HexFormat.of().formatHex(text).matches(".*" + hex + ".*");
    }
}
