package forager.config.sqoop;

import forager.core.ForagerException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Sqoop's file of arguments: one to a line, with comments, continued lines and optional quotes. */
final class OptionsFile {
    private static final int MAX_BYTES = 1 << 20;

    private OptionsFile() {}

    static List<String> read(Path file) {
        List<String> arguments = new ArrayList<>();
        StringBuilder pending = new StringBuilder();
        int number = 0;
        for (String written : text(file).lines().toList()) {
            String line = written.strip();
            number++;
            if (pending.isEmpty() && (line.isEmpty() || line.startsWith("#"))) {
                continue;
            }
            if (line.endsWith("\\")) {
                pending.append(line, 0, line.length() - 1);
            } else {
                add(pending.append(line).toString(), file + ":" + number, arguments);
                pending.setLength(0);
            }
        }
        if (!pending.isEmpty()) {
            throw ForagerException.invalid(
                    file + ":" + number + ": The last line ends in a backslash, but nothing follows.");
        }
        return arguments;
    }

    private static void add(String argument, String place, List<String> arguments) {
        if (argument.matches("--\\w[\\w-]*\\s.*")
                && (arguments.isEmpty() || !arguments.get(arguments.size() - 1).matches("--(query|where|password)"))) {
            throw ForagerException.invalid(
                    place + ": An options file takes one argument to a line. Put the value on a line of its own.");
        }
        arguments.add(argument);
    }

    private static String text(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw ForagerException.invalid(file + " is larger than 1 MB, the limit for an options file.");
            }
            StringWriter text = new StringWriter();
            new org.yaml.snakeyaml.reader.UnicodeReader(new ByteArrayInputStream(bytes)).transferTo(text);
            return text.toString();
        } catch (CharacterCodingException e) {
            throw ForagerException.invalid(file + " is not UTF-8 text. Save it as UTF-8.");
        } catch (IOException e) {
            throw ForagerException.invalid(
                    ForagerException.io("read the options file " + file, e).getMessage());
        }
    }
}
