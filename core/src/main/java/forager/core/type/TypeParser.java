package forager.core.type;

import forager.core.ForagerException;
import forager.core.Suggestions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads Hive's spelling of a type. */
final class TypeParser {
    private static final int MAX_DEPTH = 64;
    private static final Pattern LENGTH = Pattern.compile("\\d{1,9}");
    private static final List<String> NAMES = Stream.of(HiveType.Kind.values())
            .map(kind -> kind.name().toLowerCase(Locale.ROOT))
            .toList();

    private final String text;
    private int position;

    TypeParser(String text) {
        this.text = text.strip();
    }

    HiveType parse() {
        HiveType type = type(0);
        if (position < text.length()) {
            throw problem("it should end before `" + text.substring(position).strip() + "`.");
        }
        return type;
    }

    private HiveType type(int depth) {
        if (depth > MAX_DEPTH) {
            throw ForagerException.invalid("A type may be nested at most " + MAX_DEPTH + " levels deep.");
        }
        String name = word().toLowerCase(Locale.ROOT);
        return switch (name) {
            case "integer" -> HiveType.INT;
            case "timestamptz", HiveType.INSTANT_NAME -> HiveType.INSTANT;
            case "decimal", "numeric" -> decimal();
            case "varchar" -> HiveType.varchar(length());
            case "char" -> HiveType.fixedChar(length());
            case "array", "map", "struct" -> nested(name, depth + 1);
            default -> {
                if (!NAMES.contains(name)) {
                    throw problem("Forager knows no `" + name + "`." + Suggestions.hint(name, NAMES));
                }
                yield HiveType.plain(HiveType.Kind.valueOf(name.toUpperCase(Locale.ROOT)));
            }
        };
    }

    private HiveType decimal() {
        if (!accept('(')) {
            return HiveType.decimal(10, 0);
        }
        HiveType type = HiveType.decimal(number(), accept(',') ? number() : 0);
        expect(')');
        return type;
    }

    private HiveType nested(String name, int depth) {
        expect('<');
        HiveType type;
        if (name.equals("array")) {
            type = HiveType.array(type(depth));
        } else if (name.equals("map")) {
            HiveType key = type(depth);
            expect(',');
            type = HiveType.map(key, type(depth));
        } else {
            List<Column> fields = new ArrayList<>();
            do {
                String field = word();
                expect(':');
                fields.add(new Column(field, type(depth)));
            } while (accept(','));
            type = HiveType.struct(fields);
        }
        expect('>');
        return type;
    }

    private int length() {
        expect('(');
        int length = number();
        expect(')');
        return length;
    }

    private int number() {
        String digits = word();
        if (!LENGTH.matcher(digits).matches()) {
            throw problem("`" + digits + "` is not a length.");
        }
        return Integer.parseInt(digits);
    }

    private String word() {
        int start = position;
        while (position < text.length() && "<>(),:".indexOf(text.charAt(position)) < 0) {
            position++;
        }
        String word = text.substring(start, position).strip().replace("`", "");
        if (word.isEmpty()) {
            throw problem("a name is missing at character " + (position + 1) + ".");
        }
        return word;
    }

    private boolean accept(char symbol) {
        while (position < text.length() && Character.isWhitespace(text.charAt(position))) {
            position++;
        }
        boolean found = position < text.length() && text.charAt(position) == symbol;
        position += found ? 1 : 0;
        return found;
    }

    private void expect(char symbol) {
        if (!accept(symbol)) {
            throw problem("`" + symbol + "` is missing at character " + (position + 1) + ".");
        }
    }

    private ForagerException problem(String reason) {
        return ForagerException.invalid("`" + text + "` is not a Hive type: " + reason);
    }
}
