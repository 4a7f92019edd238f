package forager.pipelines.schedule;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import forager.config.Schedule;
import forager.core.ForagerException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimetableTest {
    private static final Instant NOW = Instant.parse("2025-01-01T00:00:00Z");
    private static final CronParser UNIX = new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));
    private static final List<String> DAYS = List.of("sun", "mon", "tue", "wed", "thu", "fri", "sat");

    private static Timetable of(String cron, String zone) {
        return Timetable.of(new Schedule("p.yaml:1", cron, ZoneId.of(zone)));
    }

    private static List<Instant> byLibrary(String cron, ZonedDateTime after, int count) {
        // The library reads SUN as 7 even where a range begins with it. For Kubernetes it is 0.
        ExecutionTime times = ExecutionTime.forCron(UNIX.parse(cron.replaceAll("(?i)sun", "0")));
        return Stream.iterate(after, time -> times.nextExecution(time).orElseThrow())
                .skip(1)
                .limit(count)
                .map(ZonedDateTime::toInstant)
                .toList();
    }

    private static String field(Random random, int first, int last, IntFunction<String> word) {
        if (random.nextInt(3) == 0) {
            return "*";
        }
        return Stream.generate(() -> {
                    int from = random.nextInt(first, last);
                    int to = random.nextInt(from + 1, last + 1);
                    return switch (random.nextInt(5)) {
                        case 0 -> word.apply(from) + "-" + word.apply(to);
                        case 1 -> from + "-" + to + "/" + random.nextInt(2, 5);
                        case 2 -> "*/" + random.nextInt(2, 6);
                        default -> word.apply(random.nextBoolean() ? from : to);
                    };
                })
                .limit(random.nextInt(1, 3))
                .collect(joining(","));
    }

    @Test
    void fiveFieldsFireAtTheSameTimesHereInKubernetesAndInACronLibrary() {
        Random random = new Random(7);
        for (int i = 0; i < 200; i++) {
            String cron = String.join(
                    " ",
                    field(random, 0, 59, String::valueOf),
                    field(random, 0, 23, String::valueOf),
                    field(random, 1, 28, String::valueOf),
                    field(random, 1, 12, String::valueOf),
                    field(random, 0, 6, random.nextBoolean() ? String::valueOf : DAYS::get));
            String zone = List.of("UTC", "Asia/Shanghai", "Asia/Kolkata", "Pacific/Honolulu")
                    .get(i % 4);
            ZonedDateTime start =
                    NOW.plusSeconds(60L * random.nextInt(2_000_000)).atZone(ZoneId.of(zone));
            Timetable timetable = of(cron, zone);
            List<Instant> served =
                    timetable.timesAfter(start.toInstant()).limit(20).toList();

            assertThat(served).as("%s in %s", cron, zone).isEqualTo(byLibrary(cron, start, 20));
            String translated = timetable.forKubernetes(NOW);
            assertThat(served).as("%s as %s", cron, translated).isEqualTo(byLibrary(translated, start, 20));
            assertThat(timetable.last(start.toInstant(), served.get(19).minusMillis(1)))
                    .as(cron)
                    .contains(served.get(18));
            assertThat(timetable.last(start.toInstant().plusMillis(7), served.get(19)))
                    .as(cron)
                    .contains(served.get(19));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 30 2 * * ?         | 30 2 * * *
            0 0 9 ? * 2-6        | 0 9 * * MON-FRI
            0 0/15 22-1 ? * 1 *  | */15 0-1,22-23 * * SUN
            0 9 * * 5-7          | 0 9 * * SUN,FRI-SAT
            0 9 1-31 * 1         | 0 9 * * *
            0 9 13 jan 5         | 0 9 13 1 FRI
            @Weekly              | 0 0 * * SUN
            */10 */2 * * *       | */10 */2 * * *
            """)
    void translates(String cron, String translated) {
        assertThat(of(cron, "UTC").forKubernetes(NOW)).isEqualTo(translated);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            */5 * * * * ?      | UTC              | no seconds
            0 0 2 L * ?        | UTC              | no L, W or #
            0 0 2 ? * 6#3      | UTC              | no L, W or #
            0 0 2 * * ? 2030   | UTC              | no years
            30 2 * * *         | Europe/Berlin    | would skip the run of 2025-03-30
            30 1 * * *         | America/New_York | would repeat the run of 2025-11-02
            0 0 2 * * *        | UTC              | must be `?`
            60 2 * * *         | UTC              | `60` is no minute
            0 2 * * FUN        | UTC              | `FUN` is no day of the week
            */0 2 * * *        | UTC              | is no minute
            0 2 30 2 *         | UTC              | never fires
            @reboot            | UTC              | @daily
            """)
    void refuses(String cron, String zone, String reason) {
        assertThatThrownBy(() -> of(cron, zone).forKubernetes(NOW))
                .isInstanceOf(ForagerException.class)
                .hasMessageStartingWith("p.yaml:1: The schedule `" + cron + "` ")
                .hasMessageContaining(reason);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Europe/Berlin",
                "America/New_York",
                "America/Santiago",
                "America/Havana",
                "America/Nuuk",
                "Australia/Lord_Howe"
            })
    void aDailyRunFiresOnceOnEveryDate(String zone) {
        for (String cron : List.of("0 0 * * *", "30 1 * * *", "0 2 * * *", "0 15 2 * * ?", "30 23 * * *")) {
            Timetable timetable = of(cron, zone);
            LocalDate first = LocalDate.of(2025, 1, 1);
            assertThat(timetable
                            .timesAfter(first.atStartOfDay(ZoneId.of(zone))
                                    .toInstant()
                                    .minusSeconds(1))
                            .limit(365)
                            .map(timetable.schedule()::dateOf))
                    .as(cron)
                    .containsExactlyElementsOf(
                            first.datesUntil(first.plusYears(1)).toList());
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            30 2 * * *   | 2025-03-30T00:00+01:00 | 03:00+02:00 02:30+02:00 02:30+02:00
            30 2 * * *   | 2025-10-26T02:10+01:00 | 02:30+01:00 02:30+01:00 02:30+01:00
            30 * * * *   | 2025-03-30T01:00+01:00 | 01:30+01:00 03:30+02:00 04:30+02:00
            0 * * * *    | 2025-10-26T01:30+02:00 | 02:00+02:00 02:00+01:00 03:00+01:00
            """)
    void whenTheClocksChange(String cron, OffsetDateTime after, String times) {
        assertThat(of(cron, "Europe/Berlin")
                        .timesAfter(after.toInstant())
                        .limit(3)
                        .map(time -> time.atZone(ZoneId.of("Europe/Berlin"))
                                .toOffsetDateTime()
                                .toOffsetTime()
                                .toString()))
                .containsExactly(times.split(" "));
    }

    @Test
    void findsTheLastTimeOfEachMissedDate() {
        assertThat(of("* * * * * ?", "Asia/Shanghai").lastOfEachDate(Instant.EPOCH, NOW, 3))
                .containsExactly(Instant.parse("2024-12-30T15:59:59Z"), Instant.parse("2024-12-31T15:59:59Z"), NOW);
        assertThat(of("* * * * * ?", "UTC").last(NOW.minusMillis(300), NOW.plusMillis(2)))
                .contains(NOW);
        assertThat(of("@daily", "UTC").lastOfEachDate(NOW, NOW.plusSeconds(86399), 3))
                .isEmpty();
    }
}
