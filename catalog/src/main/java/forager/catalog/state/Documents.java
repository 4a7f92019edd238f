package forager.catalog.state;

import forager.catalog.CatalogRules;
import forager.catalog.state.backend.Jdbc;
import forager.core.Sha256;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tables of JSON documents, each found by an owner and an item. A long document takes several rows. */
enum Documents {
    /** A database has no owner, and is the item. A function goes by its database and its name. */
    DATABASES,
    /** By database and table. */
    TABLES,
    /** By table and the key of the values. */
    PARTITIONS,
    /** By table, and the keys of topic and note with a space between them. */
    NOTES,
    /** By table and the key of the journal's id. */
    JOURNALS,
    /** A schedule's mark has no owner, and the key of the pipeline's name as its item. An outcome goes by that key and the run date. */
    SCHEDULES;

    private static final int BATCH = 500;
    private static final Pattern LEGIBLE = Pattern.compile("[!-\"$-~]{1,128}");

    /** A short ASCII key that no other text has: the text itself where it is such, else {@code #} and its hash. */
    static String key(String text) {
        return LEGIBLE.matcher(text).matches() ? text : "#" + Sha256.hex(text);
    }

    String table() {
        return "forager_" + name().toLowerCase(Locale.ROOT);
    }

    List<String> owners(Jdbc connection) throws SQLException {
        return connection.column("SELECT DISTINCT owner FROM " + table() + " ORDER BY owner");
    }

    List<String> items(Jdbc connection, String owner) throws SQLException {
        return connection.column("SELECT item FROM " + table() + " WHERE owner = ? AND part = 0 ORDER BY item", owner);
    }

    <T> Optional<T> get(Jdbc connection, String owner, String item, Function<JsonDocument, T> convert)
            throws SQLException {
        return text(connection, owner, item).map(JsonDocument::parse).map(convert);
    }

    /** A document as it is stored. */
    Optional<String> text(Jdbc connection, String owner, String item) throws SQLException {
        return Optional.of(texts(connection, owner, "item = ?", List.of(item))).filter(text -> !text.isEmpty());
    }

    <T> List<T> all(Jdbc connection, String owner, Function<JsonDocument, T> convert) throws SQLException {
        return startingWith(connection, owner, "", convert);
    }

    <T> List<T> startingWith(Jdbc connection, String owner, String prefix, Function<JsonDocument, T> convert)
            throws SQLException {
        return between(connection, owner, prefix, prefix + "\u007F", convert);
    }

    <T> List<T> between(Jdbc connection, String owner, String first, String last, Function<JsonDocument, T> convert)
            throws SQLException {
        return where(connection, owner, "item BETWEEN ? AND ?", List.of(first, last), convert);
    }

    /** At least those that do not contain a text. The database passes over the others, which is faster than reading them. */
    <T> List<T> lacking(Jdbc connection, String owner, String text, Function<JsonDocument, T> convert)
            throws SQLException {
        // Unlike LIKE and INSTR, REPLACE tells the cases apart in both databases.
        String sql = "SELECT item FROM " + table()
                + " WHERE owner = ? AND part = 0 AND LENGTH(REPLACE(content, ?, '')) = LENGTH(content) ORDER BY item";
        return getAll(connection, owner, connection.column(sql, owner, text), convert);
    }

    /** Those of the items that exist. */
    <T> List<T> getAll(Jdbc connection, String owner, List<String> items, Function<JsonDocument, T> convert)
            throws SQLException {
        List<T> documents = new ArrayList<>();
        for (List<String> batch : CatalogRules.batches(items, BATCH)) {
            documents.addAll(where(connection, owner, itemIn(batch), batch, convert));
        }
        return documents;
    }

    boolean hasAny(Jdbc connection, String owner) throws SQLException {
        return connection.hasRows("SELECT part FROM " + table() + " WHERE owner = ? LIMIT 1", owner);
    }

    private static String itemIn(List<String> items) {
        return "item IN (" + String.join(",", Collections.nCopies(items.size(), "?")) + ")";
    }

    private static Object[] parameters(String owner, List<String> others) {
        return Stream.concat(Stream.of(owner), others.stream()).toArray();
    }

    private <T> List<T> where(
            Jdbc connection, String owner, String condition, List<String> values, Function<JsonDocument, T> convert)
            throws SQLException {
        return JsonDocument.parseAll(texts(connection, owner, condition, values), convert);
    }

    /** The documents as they are stored, one after the other. */
    private String texts(Jdbc connection, String owner, String condition, List<String> values) throws SQLException {
        String sql = "SELECT content FROM " + table() + " WHERE owner = ? AND " + condition + " ORDER BY item, part";
        Jdbc.Use<PreparedStatement, String> read = statement -> {
            StringBuilder all = new StringBuilder();
            try (ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    all.append(rows.getString(1));
                }
            }
            return all.toString();
        };
        return connection.prepared(sql, read, parameters(owner, values));
    }

    void put(Jdbc connection, String owner, String item, JsonDocument document) throws SQLException {
        putAll(connection, owner, Map.of(item, document));
    }

    void putAll(Jdbc connection, String owner, Map<String, JsonDocument> documents) throws SQLException {
        remove(connection, owner, List.copyOf(documents.keySet()));
        String sql = "INSERT INTO " + table() + " (owner, item, part, content) VALUES (?, ?, ?, ?)";
        connection.prepared(sql, insert -> {
            new DocumentInserter(insert, owner).insert(documents);
            return true;
        });
    }

    void remove(Jdbc connection, String owner, List<String> items) throws SQLException {
        for (List<String> batch : CatalogRules.batches(items, BATCH)) {
            connection.execute(
                    "DELETE FROM " + table() + " WHERE owner = ? AND " + itemIn(batch), parameters(owner, batch));
        }
    }

    void removeAll(Jdbc connection, String owner) throws SQLException {
        connection.execute("DELETE FROM " + table() + " WHERE owner = ?", owner);
    }

    /** Gives one owner's documents to another too, in place of those it had. */
    void copy(Jdbc connection, String from, String to) throws SQLException {
        removeAll(connection, to);
        connection.execute(
                "INSERT INTO " + table() + " (owner, item, part, content) SELECT ?, item, part, content FROM " + table()
                        + " WHERE owner = ?",
                to,
                from);
    }

    void move(Jdbc connection, String from, String to) throws SQLException {
        copy(connection, from, to);
        removeAll(connection, from);
    }
}
