package forager.warehouse.staging;

import static org.assertj.core.api.Assertions.assertThat;

import forager.core.batch.BytesVector;
import forager.core.batch.LongVector;
import forager.core.batch.Vector;
import forager.core.value.ByteBuilder;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class VectorCodecTest {
    @Test
    void keepsTheNumbersAroundEveryPowerOfTwo() {
        for (int bit = 0; bit < Long.SIZE; bit++) {
            long power = 1L << bit;
            for (long number : new long[] {power - 1, power, -power, -power - 1}) {
                LongVector numbers = new LongVector();
                numbers.add(number);
                numbers.add(-1);
                numbers.add(number);
                assertThat(staged(numbers, new LongVector()).values()).startsWith(number, -1, number);
            }
        }
    }

    @Test
    void keepsGatheredTextOfEveryLength() {
        Random random = new Random(1);
        for (int longest = 0; longest < 40; longest++) {
            byte[][] values = new byte[1 + random.nextInt(1500)][];
            BytesVector source = new BytesVector();
            for (int i = 0; i < values.length; i++) {
                values[i] = new byte[random.nextInt(longest + 1)];
                random.nextBytes(values[i]);
                source.add(values[i]);
            }
            int[] rows = random.ints(1200, 0, values.length).toArray();
            BytesVector gathered = new BytesVector();
            gathered.gather(source, rows, 0, 7);
            gathered.gather(source, rows, 7, rows.length);
            BytesVector back = staged(gathered, new BytesVector());
            for (int i = 0; i < rows.length; i++) {
                assertThat(Arrays.copyOfRange(back.data(), back.start(i), back.end(i)))
                        .isEqualTo(values[rows[i]]);
            }
        }
    }

    private static <V extends Vector> V staged(V vector, V into) {
        ByteBuilder bytes = new ByteBuilder();
        new VectorCodec().write(vector, 0, vector.size(), bytes);
        byte[] padded = Arrays.copyOf(bytes.array(), bytes.size() + Long.BYTES);
        assertThat(new VectorCodec().read(padded, 0, vector.size(), into)).isEqualTo(bytes.size());
        return into;
    }
}
