package forager.cli.sql;

import forager.query.session.Script;
import forager.query.session.Statement;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jline.reader.CompletingParsedLine;
import org.jline.reader.EOFError;
import org.jline.reader.ParsedLine;
import org.jline.reader.Parser;

/** Tells the line editor when the input is complete, and which word the cursor is in. */
final class ShellParser implements Parser {
    private static final Pattern SHELL_WORD = Pattern.compile("(?i)\\s*(exit|quit|help)\\s*;?\\s*");

    /** The shell's own command that this input is, or an empty string. */
    static String shellWord(String input) {
        Matcher word = SHELL_WORD.matcher(input);
        return word.matches() ? word.group(1).toLowerCase(Locale.ROOT) : "";
    }

    /** Hive's scripts often end with this. */
    static boolean isExit(Statement statement) {
        return shellWord(statement.text()).matches("exit|quit");
    }

    @Override
    public ParsedLine parse(String line, int cursor, ParseContext context) {
        if (context == ParseContext.ACCEPT_LINE
                && shellWord(line).isEmpty()
                && !Script.split(line, "").stream().allMatch(Statement::isTerminated)) {
            throw new EOFError(-1, -1, "The statement needs its semicolon");
        }
        int start = cursor;
        while (start > 0 && (Character.isJavaIdentifierPart(line.charAt(start - 1)) || line.charAt(start - 1) == '.')) {
            start--;
        }
        return new Word(line, cursor, line.substring(start, cursor));
    }

    /** A backslash is HiveQL's business, not the editor's. */
    @Override
    public boolean isEscapeChar(char character) {
        return false;
    }

    private record Word(String line, int cursor, String word) implements CompletingParsedLine {
        @Override
        public int wordCursor() {
            return word.length();
        }

        @Override
        public int wordIndex() {
            return 0;
        }

        @Override
        public List<String> words() {
            return List.of(word);
        }

        @Override
        public CharSequence escape(CharSequence candidate, boolean complete) {
            return candidate;
        }

        @Override
        public int rawWordCursor() {
            return word.length();
        }

        @Override
        public int rawWordLength() {
            return word.length();
        }
    }
}
