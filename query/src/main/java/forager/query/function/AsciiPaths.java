package forager.query.function;

import static forager.query.function.FastPath.UNKNOWN;

import forager.core.value.ByteBuilder;
import forager.query.function.Expr.Call;
import java.util.Locale;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.io.Text;

/** The {@link FastPath}s that cut an ASCII string or change its letters, without decoding it as Hive's functions do. */
final class AsciiPaths {
    private static final int ASCII = 128;
    private static final int DROPPED = -1;

    private AsciiPaths() {}

    @FunctionalInterface
    private interface Edit {
        void apply(byte[] ascii, int length, ByteBuilder out);
    }

    static Optional<FastPath> of(Call call, ObjectInspector[] types) {
        if (!call.type().equals(Types.STRING)) {
            return Optional.empty();
        }
        return edit(call)
                .flatMap(edit -> Operands.text(types[0]).map(texts -> {
                    ByteBuilder built = new ByteBuilder();
                    Text out = new Text();
                    return args -> {
                        Text text = texts.read(args[0]);
                        if (text == null || !Operands.isAscii(text)) {
                            return UNKNOWN;
                        }
                        built.truncate(0);
                        edit.apply(text.getBytes(), text.getLength(), built);
                        return Operands.set(out, built);
                    };
                }));
    }

    private static Optional<Edit> edit(Call call) {
        String name = call.name();
        int count = call.args().size();
        return switch (name) {
            case "upper", "ucase" -> inUsualLocale(mapping(Character::toUpperCase));
            case "lower", "lcase" -> inUsualLocale(mapping(Character::toLowerCase));
            case "initcap" -> inUsualLocale(capitalizing());
            case "trim", "ltrim", "rtrim" -> count == 1 ? Optional.of(trimming(name)) : Optional.empty();
            case "substr", "substring" ->
                Operands.constantInt(call, 1)
                        .flatMap(start -> (count == 2 ? Optional.of(Integer.MAX_VALUE) : Operands.constantInt(call, 2))
                                .filter(most -> most > 0 && start > Integer.MIN_VALUE)
                                .map(most -> cutting(start, most)));
            case "translate" ->
                asciiConstant(call, 1).flatMap(from -> asciiConstant(call, 2).map(to -> translating(from, to)));
            default -> Optional.empty();
        };
    }

    /** In Turkish, the other case of an {@code i} is not ASCII. */
    private static Optional<Edit> inUsualLocale(Edit edit) {
        return "I".toLowerCase(Locale.getDefault()).equals("i") ? Optional.of(edit) : Optional.empty();
    }

    private static Optional<String> asciiConstant(Call call, int position) {
        return Operands.constantText(call, position).filter(text -> text.chars().allMatch(each -> each < ASCII));
    }

    private static Edit translating(String from, String to) {
        return mapping(character -> {
            int position = from.indexOf(character);
            return position < 0 ? character : position < to.length() ? to.charAt(position) : DROPPED;
        });
    }

    private static Edit mapping(IntUnaryOperator change) {
        int[] changed = IntStream.range(0, ASCII).map(change).toArray();
        return (ascii, length, out) -> {
            int end = out.extend(length);
            byte[] bytes = out.array();
            for (int at = 0; at < length; at++) {
                int character = changed[ascii[at]];
                bytes[end] = (byte) character;
                end += character == DROPPED ? 0 : 1;
            }
            out.truncate(end);
        };
    }

    /** One table has each character as it is within a word, and then as it is at a word's start. */
    private static Edit capitalizing() {
        int[] changed = IntStream.concat(
                        IntStream.range(0, ASCII).map(Character::toLowerCase),
                        IntStream.range(0, ASCII).map(Character::toUpperCase))
                .toArray();
        int[] nextHalf = IntStream.range(0, ASCII)
                .map(each -> Character.isWhitespace(each) ? ASCII : 0)
                .toArray();
        return (ascii, length, out) -> {
            int start = out.extend(length);
            byte[] bytes = out.array();
            for (int at = 0, half = ASCII; at < length; half = nextHalf[ascii[at++]]) {
                bytes[start + at] = (byte) changed[half + ascii[at]];
            }
        };
    }

    private static Edit trimming(String function) {
        boolean left = !function.equals("rtrim");
        boolean right = !function.equals("ltrim");
        return (ascii, length, out) -> {
            int from = 0;
            int to = length;
            while (left && from < to && ascii[from] == ' ') {
                from++;
            }
            while (right && from < to && ascii[to - 1] == ' ') {
                to--;
            }
            out.add(ascii, from, to);
        };
    }

    /** A negative start counts from the end. */
    private static Edit cutting(int start, int most) {
        return (ascii, length, out) -> {
            if (Math.abs(start) <= length) {
                int from = start < 0 ? length + start : Math.max(0, start - 1);
                out.add(ascii, from, from + Math.min(most, length - from));
            }
        };
    }
}
