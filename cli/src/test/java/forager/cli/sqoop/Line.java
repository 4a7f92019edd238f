package forager.cli.sqoop;

import static java.util.Objects.requireNonNull;

import forager.core.Login;
import forager.testing.TestDatabase;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/** Cuts a command line as a shell would, where only single quotes are used. */
final class Line {
    private static final Pattern WORD = Pattern.compile("'([^']*)'|\\S+");

    private Line() {}

    static List<String> words(String line) {
        return WORD.matcher(line)
                .results()
                .map(word -> Objects.requireNonNullElse(word.group(1), word.group()))
                .toList();
    }

    static List<String> connection(TestDatabase db, String urlProperty) {
        Login login = db.login();
        return List.of(
                "--connect",
                login.url() + (login.url().contains("?") ? "&" : "?") + urlProperty,
                "--username",
                requireNonNull(login.user()),
                "--password",
                login.password().reveal());
    }
}
