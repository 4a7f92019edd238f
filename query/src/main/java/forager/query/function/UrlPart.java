package forager.query.function;

import static java.nio.charset.StandardCharsets.US_ASCII;

import forager.query.function.Expr.Call;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.io.Text;
import org.jspecify.annotations.Nullable;

/**
 * {@code parse_url} for the host, path or query of a web address such as {@code https://host:8080/path?key=value#ref}.
 * One with a user, a space or anything but ASCII is left to Hive.
 *
 * @param key the name of one of the query's values with its {@code =}, or null for the whole part
 */
@SuppressWarnings("ArrayRecordComponent") // They are never compared.
record UrlPart(String part, byte @Nullable [] key) {
    private static final byte[] HTTP = "http://".getBytes(US_ASCII);
    private static final byte[] HTTPS = "https://".getBytes(US_ASCII);
    private static final int PORT_DIGITS = 5;

    static Optional<UrlPart> of(Call call) {
        Optional<String> part = Operands.constantText(call, 1);
        return call.args().size() == 2
                ? part.filter(Set.of("HOST", "PATH", "QUERY")::contains).map(name -> new UrlPart(name, null))
                : part.filter("QUERY"::equals)
                        .flatMap(unused -> Operands.constantText(call, 2))
                        // Hive takes the key for a regular expression.
                        .filter(key -> key.matches("[\\w-]+"))
                        .map(key -> new UrlPart("QUERY", (key + "=").getBytes(US_ASCII)));
    }

    /** A string, null, or {@link FastPath#UNKNOWN}. */
    @Nullable
    Object find(Text text) {
        byte[] url = text.getBytes();
        int length = text.getLength();
        int host = startsWith(url, 0, length, HTTPS) ? HTTPS.length : HTTP.length;
        if (host == HTTP.length && !startsWith(url, 0, length, HTTP)) {
            return FastPath.UNKNOWN;
        }
        int port = host;
        while (port < length && isOfHost(url[port])) {
            port++;
        }
        int path = port < length && url[port] == ':' ? port + 1 : port;
        while (path < length && path - port <= PORT_DIGITS && url[path] >= '0' && url[path] <= '9') {
            path++;
        }
        if (port == host || (path < length && url[path] != '/' && url[path] != '?' && url[path] != '#')) {
            return FastPath.UNKNOWN;
        }
        for (int at = path; at < length; at++) {
            if (url[at] <= ' ') {
                return FastPath.UNKNOWN;
            }
        }
        if (part.equals("HOST")) {
            return cut(url, host, port);
        }
        int end = indexOf(url, '#', path, length);
        int query = indexOf(url, '?', path, end);
        return part.equals("PATH") ? cut(url, path, query) : query == end ? null : ofQuery(url, query + 1, end);
    }

    private @Nullable String ofQuery(byte[] url, int from, int to) {
        if (key == null) {
            return cut(url, from, to);
        }
        for (int at = from; at < to; at = indexOf(url, '&', at, to) + 1) {
            if (startsWith(url, at, to, key)) {
                return cut(url, at + key.length, indexOf(url, '&', at, to));
            }
        }
        return null;
    }

    private static boolean isOfHost(byte character) {
        return (character >= 'a' && character <= 'z')
                || (character >= 'A' && character <= 'Z')
                || (character >= '0' && character <= '9')
                || character == '.'
                || character == '-';
    }

    private static boolean startsWith(byte[] url, int from, int to, byte[] start) {
        return Arrays.equals(url, from, Math.min(to, from + start.length), start, 0, start.length);
    }

    /** {@code to} if it is not there. */
    private static int indexOf(byte[] url, char wanted, int from, int to) {
        int at = from;
        while (at < to && url[at] != wanted) {
            at++;
        }
        return at;
    }

    private static String cut(byte[] url, int from, int to) {
        return new String(url, from, to - from, US_ASCII);
    }
}
