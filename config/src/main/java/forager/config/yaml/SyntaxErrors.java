package forager.config.yaml;

import forager.core.ForagerException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;

/** Words YAML syntax errors anew. The library's messages quote the file, and the line may hold a password. */
final class SyntaxErrors {
    private static final Pattern BARE_VARIABLE = Pattern.compile("[:,\\[] *[^\"' ]*\\$\\{");
    private static final Pattern ODD_SPACE = Pattern.compile("[ -]*+[\\w-]*+:?[\\u00a0\\u3000\\uff1a]");

    private SyntaxErrors() {}

    static ForagerException explain(Path file, String text, MarkedYAMLException error) {
        String context = Objects.requireNonNullElse(error.getContext(), "");
        String problem = Objects.requireNonNullElse(error.getProblem(), "");
        // These are noticed only some lines after the mistake.
        boolean unfinished = context.contains("simple key") || context.contains("quoted scalar");
        Mark mark = unfinished && !problem.contains("escape") ? error.getContextMark() : error.getProblemMark();
        // Such a space makes a key plain text, which then runs on into the next line.
        for (int number = Math.max(0, mark.getLine() - 1); number <= mark.getLine(); number++) {
            if (ODD_SPACE.matcher(Document.line(text, number)).lookingAt()) {
                return ForagerException.invalid(file + ":" + (number + 1)
                        + ": This line has a no-break or wide space, or a wide colon, where YAML needs a plain one.");
            }
        }
        String line = Document.line(text, mark.getLine());
        String advice = advice(context, problem, line, error.getContextMark());
        return ForagerException.invalid(file + ":" + (mark.getLine() + 1) + ": This is not valid YAML at column "
                + (mark.getColumn() + 1) + ". " + advice);
    }

    private static String advice(String context, String problem, String line, @Nullable Mark opening) {
        if (problem.contains("TAB")) {
            return "Use spaces here, not a tab.";
        }
        if (line.startsWith("```")) {
            return "Remove the ``` lines around the pipeline.";
        }
        if (problem.contains("escape")) {
            return "A backslash between double quotes starts an escape. Use single quotes.";
        }
        if (context.contains("quoted scalar")) {
            return "The quote that opens here is never closed.";
        }
        if (context.contains("simple key")) {
            return "A key needs a plain colon and a space after it.";
        }
        if (context.contains("flow") && BARE_VARIABLE.matcher(line).find()) {
            return "Inside [ ] or { }, put a value with ${...} in quotes.";
        }
        if (context.contains("flow") && opening != null) {
            return "A comma or closing bracket is missing in the [ ] or { } that opens on line "
                    + (opening.getLine() + 1) + ".";
        }
        if (problem.contains("alias") || context.contains("alias")) {
            return "A value that starts with * must be in quotes, unless it is the alias of an earlier &anchor.";
        }
        if (problem.contains("not allowed here")) {
            return "Check this line's indentation and the colon on the line above. A value that holds `: ` needs quotes.";
        }
        if (context.contains("block mapping")
                || context.contains("block collection")
                || problem.contains("document start")) {
            return "Line up its indentation with the keys beside it. If a value starts with a quote, quote all of it.";
        }
        return "Put a value that starts with a special character in quotes.";
    }
}
