package forager.warehouse.match;

import static org.assertj.core.api.Assertions.assertThat;

import forager.core.Lists;
import forager.core.batch.Batch;
import forager.core.batch.LongVector;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.core.value.Values;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FingerprintsTest {
    /** Appends save fingerprints, so each must stay what this plain fold over a row's words gives. */
    @Test
    void areTheFoldOfEachRowsWords() {
        Random random = new Random(5);
        Batch rows = Batch.of(List.of(
                new Column("id", HiveType.BIGINT), new Column("n", HiveType.BIGINT), new Column("b", HiveType.BINARY)));
        List<List<Long>> words = new ArrayList<>();
        for (int row = 0; row < 300; row++) {
            long id = random.nextLong();
            byte[] bytes = new byte[random.nextInt(8)];
            random.nextBytes(bytes);
            Values.add(HiveType.BIGINT, rows.vector(0), id);
            Values.add(HiveType.BIGINT, rows.vector(1), row % 3 == 0 ? null : (Object) (long) row);
            Values.add(HiveType.BINARY, rows.vector(2), bytes);
            List<Long> own = new ArrayList<>(List.of(1L, id));
            own.addAll(row % 3 == 0 ? List.of(-1L) : List.of(1L, (long) row));
            own.addAll(List.of((long) bytes.length, new BigInteger(1, bytes).longValue()));
            words.add(own);
        }
        Batch found = new Fingerprints(9).of(rows, 1000, place -> place % 2 == 1);
        assertThat(found.size()).isEqualTo(150);
        long[] seeds = new Random(9).longs(4).map(number -> number | 1).toArray();
        for (int i = 0; i < found.size(); i++) {
            long high = seeds[0];
            long low = seeds[1];
            for (long word : words.get(2 * i + 1)) {
                high = Fingerprints.fold(high ^ word, seeds[2]);
                low = Fingerprints.fold(low + word, seeds[3]);
            }
            int row = i;
            assertThat(Lists.generate(3, column -> ((LongVector) found.vector(column)).get(row)))
                    .containsExactly(high, low, 1001 + 2L * i);
        }
    }
}
