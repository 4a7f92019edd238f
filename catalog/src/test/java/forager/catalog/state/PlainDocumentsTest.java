package forager.catalog.state;

import static org.assertj.core.api.Assertions.assertThat;

import forager.core.Lists;
import forager.core.commit.CommitMetadata;
import forager.core.table.Format;
import forager.core.table.Location;
import forager.core.table.Partition;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PlainDocumentsTest {
    private static final List<String> PIECES =
            List.of("", "a", "n", "\n", "\\", "\"", "\"}", "é", "\t", ",", "]", "location", "key", "value", "/");

    private final Random random = new Random(3);

    private String text() {
        return String.join("", Lists.generate(random.nextInt(3), unused -> PIECES.get(random.nextInt(PIECES.size()))));
    }

    @Test
    void giveWhatWasStored() {
        Location warehouse = Location.parse("/warehouse");
        StoredForm form = new StoredForm(warehouse);
        for (int round = 0; round < 3000; round++) {
            Map.Entry<String, String> note = Map.entry(text(), text());
            String stored = StoredForm.of(new CommitMetadata.Note(text(), note.getKey(), note.getValue()))
                    .toString();
            assertThat(PlainDocuments.note(stored)).isEqualTo(note);

            Partition partition = new Partition(
                    Lists.generate(random.nextInt(4), unused -> text()),
                    (round % 3 == 0 ? warehouse.parent() : warehouse).resolve("t" + text()),
                    round % 7 == 0 ? Format.ORC.storage() : null);
            assertThat(form.parsePartition(form.of(partition).toString())).isEqualTo(partition);
        }
    }
}
