package forager.query.function;

import static forager.query.function.FastPath.UNKNOWN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import forager.core.value.ByteBuilder;
import forager.query.function.Expr.Call;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.Text;
import org.jspecify.annotations.Nullable;

/** The {@link FastPath}s of the functions whose first argument is a text, and whose others are constants. */
final class TextPaths {
    private static final byte[] HEX = "0123456789abcdef".getBytes(US_ASCII);
    private static final int REUSED_PIECES = 32;

    private TextPaths() {}

    @FunctionalInterface
    private interface OnText {
        @Nullable
        Object apply(Text text);
    }

    static Optional<FastPath> of(Call call, ObjectInspector[] types) {
        if (call.isCall("base64")) {
            return Optional.of(toBase64());
        }
        return Operands.text(types[0])
                .flatMap(texts -> of(call).map(function -> args -> {
                    Text text = texts.read(args[0]);
                    return text == null ? UNKNOWN : function.apply(text);
                }));
    }

    private static Optional<OnText> of(Call call) {
        return switch (call.name()) {
            case "md5" -> digest("MD5");
            case "sha", "sha1" -> digest("SHA-1");
            case "sha2" -> Operands.constantInt(call, 1).flatMap(bits -> digest("SHA-" + (bits == 0 ? 256 : bits)));
            case "get_json_object" ->
                Operands.constantText(call, 1).flatMap(JsonPath::of).map(path -> path::find);
            case "rlike", "regexp" ->
                pattern(call).filter(unused -> !RegexFunctions.usesRe2()).map(TextPaths::matching);
            case "regexp_extract" ->
                pattern(call)
                        .flatMap(pattern -> (call.args().size() == 2 ? Optional.of(1) : Operands.constantInt(call, 2))
                                .filter(group -> group >= 0
                                        && group <= pattern.matcher("").groupCount())
                                .map(group -> extracting(pattern, group)));
            case "regexp_replace" ->
                pattern(call).flatMap(pattern -> Operands.constantText(call, 2).map(by -> replacing(pattern, by)));
            case "parse_url" -> UrlPart.of(call).map(part -> part::find);
            case "str_to_map" ->
                delimiter(call, 1, ",").flatMap(outer -> delimiter(call, 2, ":").map(inner -> mapping(outer, inner)));
            case "split" -> pattern(call).map(TextPaths::splitting);
            default -> Optional.empty();
        };
    }

    private static Optional<OnText> digest(String algorithm) {
        MessageDigest digest;
        try {
            digest = MessageDigest.getInstance(algorithm);
        } catch (NoSuchAlgorithmException e) {
            return Optional.empty();
        }
        byte[] hex = new byte[2 * digest.getDigestLength()];
        Text out = new Text();
        return Optional.of(text -> {
            digest.update(text.getBytes(), 0, text.getLength());
            byte[] hash = digest.digest();
            for (int i = 0; i < hash.length; i++) {
                hex[2 * i] = HEX[(hash[i] >> 4) & 0xF];
                hex[2 * i + 1] = HEX[hash[i] & 0xF];
            }
            out.set(hex, 0, hex.length);
            return out;
        });
    }

    private static FastPath toBase64() {
        Text out = new Text();
        return args -> {
            if (!(args[0].get() instanceof BytesWritable bytes)) {
                return UNKNOWN;
            }
            out.set(Base64.getEncoder().encode(bytes.copyBytes()));
            return out;
        };
    }

    private static Optional<CharacterClass> delimiter(Call call, int position, String unlessGiven) {
        return (position < call.args().size() ? pattern(call, position) : Optional.of(Pattern.compile(unlessGiven)))
                .flatMap(CharacterClass::of);
    }

    private static OnText mapping(CharacterClass betweenPairs, CharacterClass withinPair) {
        Map<String, @Nullable String> map = new LinkedHashMap<>();
        return text -> {
            byte[] bytes = text.getBytes();
            int length = text.getLength();
            // Hive drops the empty pairs at the end, but keeps an empty text.
            if (length == 0 || !Operands.isAscii(text) || betweenPairs.find(bytes, length - 1, length) < length) {
                return UNKNOWN;
            }
            map.clear();
            for (int start = 0; start < length; ) {
                int end = betweenPairs.find(bytes, start, length);
                int keyEnd = withinPair.find(bytes, start, end);
                int value = withinPair.end(bytes, keyEnd, end);
                map.put(
                        new String(bytes, start, keyEnd - start, ISO_8859_1),
                        keyEnd == end ? null : new String(bytes, value, end - value, ISO_8859_1));
                start = betweenPairs.end(bytes, end, length);
            }
            return map;
        };
    }

    private static Optional<Pattern> pattern(Call call) {
        return pattern(call, 1);
    }

    /** Hive has rules of its own for an empty pattern, and reports a wrong one. */
    private static Optional<Pattern> pattern(Call call, int position) {
        try {
            return Operands.constantText(call, position)
                    .filter(regex -> !regex.isEmpty())
                    .map(Pattern::compile);
        } catch (PatternSyntaxException e) {
            return Optional.empty();
        }
    }

    private static OnText matching(Pattern pattern) {
        Matcher matcher = pattern.matcher("");
        BooleanWritable out = new BooleanWritable();
        return text -> {
            if (!Operands.isValid(text)) {
                return UNKNOWN;
            }
            out.set(matcher.reset(Operands.decode(text)).find());
            return out;
        };
    }

    private static OnText extracting(Pattern pattern, int group) {
        Matcher matcher = pattern.matcher("");
        return text -> {
            if (!Operands.isValid(text)) {
                return UNKNOWN;
            }
            return matcher.reset(Operands.decode(text)).find() ? matcher.group(group) : "";
        };
    }

    private static OnText replacing(Pattern pattern, String replacement) {
        Matcher matcher = pattern.matcher("");
        CharacterClass simple = StringUtils.containsAny(replacement, '$', '\\')
                ? null
                : CharacterClass.of(pattern).orElse(null);
        byte[] by = replacement.getBytes(UTF_8);
        ByteBuilder built = new ByteBuilder();
        Text out = new Text();
        return text -> {
            if (simple == null || !Operands.isAscii(text)) {
                return Operands.isValid(text)
                        ? Operands.set(out, matcher.reset(Operands.decode(text)).replaceAll(replacement))
                        : UNKNOWN;
            }
            built.truncate(0);
            simple.replace(text.getBytes(), text.getLength(), by, built);
            return Operands.set(out, built);
        };
    }

    private static OnText splitting(Pattern pattern) {
        CharacterClass simple = CharacterClass.of(pattern).orElse(null);
        List<Text> spare = new ArrayList<>();
        List<Text> pieces = new ArrayList<>();
        return text -> {
            pieces.clear();
            if (simple != null && Operands.isAscii(text)) {
                byte[] bytes = text.getBytes();
                int length = text.getLength();
                for (int start = 0; start <= length; ) {
                    int match = simple.find(bytes, start, length);
                    nextPiece(pieces, spare).set(bytes, start, match - start);
                    start = simple.end(bytes, match, length);
                }
            } else if (Operands.isValid(text)) {
                for (String piece : pattern.split(Operands.decode(text), -1)) {
                    Operands.set(nextPiece(pieces, spare), piece);
                }
            } else {
                return UNKNOWN;
            }
            return pieces;
        };
    }

    /** Reuses the objects of the first pieces. Each keeps the room of its longest value, so they are few. */
    private static Text nextPiece(List<Text> pieces, List<Text> spare) {
        Text piece = pieces.size() < spare.size() ? spare.get(pieces.size()) : new Text();
        if (pieces.size() == spare.size() && spare.size() < REUSED_PIECES) {
            spare.add(piece);
        }
        pieces.add(piece);
        return piece;
    }
}
