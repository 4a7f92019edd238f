package forager.cli;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.mysql.cj.conf.ConnectionUrl;
import com.mysql.cj.conf.HostInfo;
import forager.connectors.Source;
import forager.core.Login;
import forager.core.table.TableName;
import forager.core.type.Column;
import forager.core.type.HiveType;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The text of a pipeline that loads every table whole, with hints at what else each could do. It holds no password. */
final class StarterPipeline {
    static final String PASSWORD_VARIABLE = "MYSQL_PASSWORD";

    private static final Pattern PLAIN = Pattern.compile("(?!(?i:null)$)[\\p{L}\\p{N}_][\\p{L}\\p{N}_]*");
    private static final Pattern CHANGE_TIME = Pattern.compile(".*(updat|modif|chang|edit).*|mtime");

    private final StringBuilder text = new StringBuilder();
    private final Set<String> ownNames;
    private final Set<String> targets = new HashSet<>();

    StarterPipeline(Login login, @Nullable Path passwordFile, boolean needsZone, List<String> tables) {
        ownNames = tables.stream().map(table -> table.toLowerCase(Locale.ROOT)).collect(Collectors.toSet());
        HostInfo host =
                ConnectionUrl.getConnectionUrlInstance(login.url(), null).getMainHost();
        String user = login.user() != null ? login.user() : host.getUser();
        line("# Check this file with `forager plan`, and load it with `forager run`.");
        line("name: " + hiveName(host.getDatabase()));
        line("source:");
        line("  url: " + url(login));
        if (user != null && !user.isEmpty()) {
            line("  user: " + scalar(user));
        }
        if (passwordFile != null) {
            line("  password-file: " + scalar(passwordFile.toAbsolutePath().toString()));
        } else if (!login.password().reveal().isEmpty()
                || !Objects.toString(host.getPassword(), "").isEmpty()) {
            line("  password: ${" + PASSWORD_VARIABLE + "}");
        }
        if (needsZone) {
            line(
                    "  session-timezone: UTC  # the server's own zone has daylight saving, which makes two instants look alike");
        }
        text.append("""
                warehouse:
                  path: ./warehouse  # or hdfs://...
                  database: %s
                  # metastore: thrift://127.0.0.1:9083
                defaults:
                  format: parquet  # or orc, text, sequencefile, rcfile, avro
                # Each run replaces these tables. The commented keys load only what changed, or partition a table.
                tables:
                """.formatted(hiveName(host.getDatabase())));
    }

    /** Without user and password, and with a variable in place of any other secret. */
    private static String url(Login login) {
        String[] parts = login.url().split("\\?", 2);
        StringJoiner properties = new StringJoiner("&", "?", "").setEmptyValue("");
        for (String property : parts.length == 1 ? new String[0] : parts[1].split("&", -1)) {
            String name = property.replaceFirst("(?s)=.*", "");
            if (!name.matches("(?i)|user|password")) {
                properties.add(
                        name.matches("(?i).*password.*")
                                ? name + "=${" + name.toUpperCase(Locale.ROOT) + "}"
                                : property);
            }
        }
        return quoted(login.address() + properties);
    }

    void add(String table, Source source) {
        line("  - from: " + scalar(table.matches("(?s).*[.,*].*") ? "`" + table + "`" : table));
        if (!TableName.isValid(table) || !targets.add(table.toLowerCase(Locale.ROOT))) {
            line("    to: " + freeName(hiveName(table)));
        }
        List<Column> times = source.columns().stream()
                .filter(column -> column.type().equals(HiveType.TIMESTAMP)
                        || column.type().equals(HiveType.DATE))
                .toList();
        Optional<Column> changed =
                times.stream().filter(StarterPipeline::isChangeTime).findFirst();
        if (changed.isPresent() && !source.key().isEmpty()) {
            line("    # mode: merge");
            line("    # cursor: " + scalar(changed.get().name()));
        }
        times.stream()
                .filter(column -> !isChangeTime(column))
                .findFirst()
                .ifPresent(column -> line("    # partition-by: [{name: "
                        + (Column.indexOf(source.columns(), "month") < 0 ? "month" : "part_month") + ", column: "
                        + scalar(column.name()) + ", pattern: yyyy-MM}]"));
    }

    private static boolean isChangeTime(Column column) {
        return CHANGE_TIME.matcher(column.name()).matches();
    }

    private static String hiveName(String name) {
        String plain = name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9_]+", "_");
        return plain.matches("_*|null") ? "unnamed" : plain;
    }

    private String freeName(String wanted) {
        String name = wanted;
        for (int number = 2; ownNames.contains(name) || !targets.add(name); number++) {
            name = wanted + "_" + number;
        }
        return name;
    }

    private static String scalar(String value) {
        return PLAIN.matcher(value).matches() ? value : quoted(value.replace("${", "$${"));
    }

    /** YAML's double quotes take JSON's escapes. */
    private static String quoted(String value) {
        return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(value)) + '"';
    }

    private void line(String line) {
        text.append(line).append('\n');
    }

    String text() {
        return text.toString();
    }
}
