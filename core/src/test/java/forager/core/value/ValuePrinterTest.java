package forager.core.value;

import static org.assertj.core.api.Assertions.assertThat;

import forager.core.batch.LongVector;
import forager.core.type.HiveType;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Random;
import java.util.function.LongFunction;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ValuePrinterTest {
    private static void assertPrints(String type, LongStream values, LongFunction<String> expected) {
        HiveType parsed = HiveType.parse(type);
        LongVector one = new LongVector();
        assertThat(values.filter(value -> {
                    one.truncate(0);
                    one.add(value);
                    return !expected.apply(value).equals(ValuePrinter.toText(parsed, one, 0));
                }))
                .as(type)
                .isEmpty();
    }

    @Test
    void printsEachDayAsJavaDoes() {
        long last = LocalDate.of(10_001, 1, 1).toEpochDay();
        LongStream days = LongStream.range(LocalDate.of(-1, 1, 1).toEpochDay(), last);
        assertPrints("date", days, day -> LocalDate.ofEpochDay(day).toString());
    }

    @Test
    void printsShortDoublesAsJavaDoes() {
        Random random = new Random(3);
        LongStream doubles = DoubleStream.generate(
                        () -> (double) (random.nextLong() >> random.nextInt(20, 64)) / Math.pow(10, random.nextInt(11)))
                .limit(200_000)
                .mapToLong(Double::doubleToLongBits);
        assertPrints("double", doubles, bits -> Double.toString(Double.longBitsToDouble(bits)));
    }

    @Test
    void printsNumbersAroundEachPowerOfTwoAndTen() {
        long[] edges = LongStream.concat(
                        LongStream.range(0, 64).map(power -> 1L << power),
                        LongStream.iterate(1, power -> power * 10).limit(19))
                .flatMap(edge -> LongStream.of(edge - 1, edge, -edge, 1 - edge))
                .toArray();
        assertPrints("bigint", LongStream.of(edges), Long::toString);
        for (int scale : new int[] {0, 1, 2, 8, 9, 18}) {
            assertPrints(
                    "decimal(18," + scale + ")",
                    LongStream.of(edges).filter(edge -> edge != Long.MIN_VALUE),
                    unscaled -> BigDecimal.valueOf(unscaled, scale).toPlainString());
        }
    }
}
