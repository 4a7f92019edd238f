package forager.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import forager.testing.TestDatabase;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * Unpacks what {@code scripts/record-upgrade} zipped, as if the release had written it in this folder, from this database.
 * The hashes are spelled out here, and not taken from Forager, so that a change to them fails the test.
 */
final class RecordedWarehouse {
    private RecordedWarehouse() {}

    static void unpack(Path zip, Path home, TestDatabase db) throws IOException, SQLException {
        try (FileSystem content = FileSystems.newFileSystem(zip);
                Stream<Path> entries = Files.walk(content.getPath(""))) {
            for (Path entry : entries.skip(1).toList()) {
                Files.copy(entry, home.resolve(entry.toString()));
            }
        }
        Properties recorded = read(home.resolve("recorded.properties"));
        Map<String, String> changes = new LinkedHashMap<>();
        changes.put(recorded.getProperty("url"), db.login().address());
        changes.put(recorded.getProperty("database"), db.name());
        changes.put(recorded.getProperty("folder"), home.toString());
        changes.put(nameOfPlainFolder(recorded.getProperty("folder")), nameOfPlainFolder(home.toString()));
        rewriteNotes(home.resolve("warehouse/.forager/state.db"), changes);

        Path file = home.resolve("warehouse/.forager/sqoop-jobs/nightly/job");
        Properties job = read(file);
        job.put("flag.connect", db.login().url());
        job.put("flag.username", db.login().user());
        try (Writer out = Files.newBufferedWriter(file)) {
            job.store(out, null);
        }
    }

    private static String nameOfPlainFolder(String home) {
        return UUID.nameUUIDFromBytes(("file:" + home + "/out/logins").getBytes(UTF_8))
                .toString()
                .replace("-", "");
    }

    private static void rewriteNotes(Path state, Map<String, String> changes) throws IOException, SQLException {
        try (Connection store = DriverManager.getConnection("jdbc:sqlite:" + state);
                Statement select = store.createStatement();
                PreparedStatement update = store.prepareStatement(
                        "UPDATE forager_notes SET owner = ?, item = ?, content = ? WHERE rowid = ?")) {
            store.setAutoCommit(false);
            try (ResultSet notes = select.executeQuery("SELECT owner, item, content, rowid FROM forager_notes")) {
                while (notes.next()) {
                    String content = changed(notes.getString("content"), changes);
                    JsonNode note = new ObjectMapper().readTree(content);
                    String item = notes.getString("item");
                    update.setString(1, changed(notes.getString("owner"), changes));
                    // A key that holds a name or path is filed under its hash.
                    update.setString(
                            2,
                            item.replaceFirst(
                                    "#.*",
                                    "#" + DigestUtils.sha256Hex(note.get("key").asText())));
                    update.setString(3, content);
                    update.setLong(4, notes.getLong("rowid"));
                    update.addBatch();
                }
            }
            update.executeBatch();
            store.commit();
        }
    }

    private static String changed(String text, Map<String, String> changes) {
        String changed = text;
        for (Map.Entry<String, String> change : changes.entrySet()) {
            changed = changed.replace(change.getKey(), change.getValue());
        }
        return changed;
    }

    private static Properties read(Path file) throws IOException {
        Properties properties = new Properties();
        try (Reader in = Files.newBufferedReader(file)) {
            properties.load(in);
        }
        return properties;
    }
}
