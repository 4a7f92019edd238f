package forager.pipelines;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every run reads of a table's notes does not grow with the files that were appended. */
class LedgerNotesTest extends WithRig {
    private static final String ENTRY = "files: 'in/*', to: t, mode: append";

    private Path write(String name, String rows) throws IOException {
        return Files.writeString(
                Files.createDirectories(rig.folder.resolve("in")).resolve(name), "n\n" + rows);
    }

    private Map<String, String> notes(String topic) {
        return rig.inWarehouse(open -> open.state().notes(rig.name("t"), topic));
    }

    @Test
    void progressStaysSmallAndEachFileIsLoadedOnce() throws IOException {
        Path first = write("a.csv", "1\n");
        rig.load(ENTRY);
        Map<String, String> progress = notes("progress");

        Files.delete(first);
        write("grown.csv", "1\n2\n");
        write("b.csv", "3\n");
        rig.load(ENTRY);
        write("a.csv", "1\n");
        rig.load(ENTRY);
        assertThat(rig.rows("t")).containsExactlyInAnyOrder("1", "2", "3");
        assertThat(notes("progress")).hasSameSizeAs(progress);

        String ledger = "files:" + progress.get("\nledger");
        assertThat(notes(ledger)).isNotEmpty();
        Files.delete(first);
        rig.loadFull(ENTRY);
        assertThat(rig.rows("t")).containsExactlyInAnyOrder("1", "2", "3");
        assertThat(notes(ledger)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"TRUNCATE TABLE %s FORCE", "INSERT OVERWRITE TABLE %1$s SELECT * FROM %1$s WHERE false"})
    void aStatementThatStartsTheTableAnewRemovesItsLedger(String statement) throws IOException {
        write("a.csv", "1\n");
        rig.load(ENTRY);
        String ledger = "files:" + notes("progress").get("\nledger");
        assertThat(notes(ledger)).isNotEmpty();

        rig.sql(statement.formatted(rig.name("t")));
        assertThat(notes(ledger)).isEmpty();
        rig.load(ENTRY);
        assertThat(rig.rows("t")).containsExactly("1");
    }
}
