package forager.pipelines;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Partitions that follow the run date, under reruns, backfills and retention. */
class RunDatesTest extends WithRig {
    private static final String DAILY = "from: ev, columns: [id], partition-by: [{name: dt, value: '${run.date}'}]";
    private static final String BY_ID = DAILY + ", mode: append, cursor: id";
    private static final String BY_TIME = DAILY.replace("[id]", "[id, at]") + ", mode: append, cursor: at";

    @BeforeEach
    void createSource() {
        db.execute("CREATE TABLE ev (id INT PRIMARY KEY, at DATETIME)");
    }

    private void on(int day) {
        rig.date = LocalDate.of(2025, 1, day);
    }

    /** Rows over the last 20 hours of a day, numbered from 1,000 times the day. */
    private void write(int day, int rows) {
        rig.fill(
                "ev",
                rows,
                day * 1000 + " + n, '2025-01-" + day + " 03:59:00' + INTERVAL n * 72000 DIV " + rows + " SECOND");
    }

    private Map<Integer, Long> rowsByDay() {
        return rig.rows("ev").stream()
                .collect(Collectors.groupingBy(
                        row -> Integer.parseInt(row.substring(row.length() - 2)), Collectors.counting()));
    }

    private void loadDays(String entry, int... rows) {
        for (int day = 1; day <= rows.length; day++) {
            write(day, rows[day - 1]);
            on(day);
            rig.load(entry);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", ", mode: replace", ", mode: merge", ", mode: merge, cursor: id", ", mode: replace-partitions"
            })
    void snapshotOfAnEarlierDateIsReplacedOnlyOnRequest(String mode) {
        loadDays(DAILY + mode, 1, 1, 1);
        on(1);
        rig.name = mode.isEmpty() ? rig.name : "renamed";
        assertThat(rig.load(DAILY + mode).notices()).singleElement().asString().contains("2025-01-03", "--full");
        write(4, 1);
        on(3);
        rig.load(DAILY + mode);
        assertThat(rowsByDay()).isEqualTo(Map.of(1, 1L, 2, 2L, 3, 4L));
        on(1);
        rig.loadFull(DAILY + mode);
        on(2);
        rig.load(DAILY + mode);
        assertThat(rowsByDay()).isEqualTo(Map.of(1, 4L, 2, 2L, 3, 4L));
    }

    @Test
    void datesThatOnlyTheHistoryKnowsStayProtectedThroughABackfill() {
        write(1, 1);
        for (int day = 2; day <= 3; day++) {
            on(day);
            rig.load(DAILY);
        }
        rig.forgetNotes("ev", "job", "run-dates");
        write(4, 1);
        for (int day = 1; day <= 2; day++) {
            on(day);
            Rig.succeeded(rig.runInRange(DAILY));
        }
        assertThat(rowsByDay()).isEqualTo(Map.of(1, 2L, 2, 1L, 3, 1L));
    }

    @Test
    void rowsThatDependOnTheDateCanBeLoadedAgain() {
        String entry = DAILY + ", where: \"DATE(at) = '${run.date}'\"";
        loadDays(entry, 1, 1);
        db.execute("INSERT INTO ev VALUES (7, '2025-01-01')");
        on(1);
        rig.load(entry);
        assertThat(rowsByDay()).isEqualTo(Map.of(1, 2L, 2, 1L));
    }

    @ParameterizedTest
    @CsvSource({"at,3,truncate", "at,2,truncate", "at,1,drop", "at,3,rm", "id,3,drop", "id,2,rm", "id,1,truncate"})
    void runForADateBringsBackItsRows(String cursor, int day, String how) {
        String entry = cursor.equals("id") ? BY_ID : BY_TIME;
        loadDays(entry, 300, 300, 300);
        List<String> before = rig.rows("ev");
        String partition = "PARTITION (dt = '2025-01-0" + day + "')";
        switch (how) {
            case "truncate" -> rig.sql("TRUNCATE TABLE ev " + partition + " FORCE");
            case "drop" -> rig.sql("ALTER TABLE ev DROP " + partition + " PURGE");
            default -> {
                rig.delete("ev/dt=2025-01-0" + day);
                on(4);
                assertThat(rig.fail(entry)).hasMessageContainingAll("holds 0 rows", "--date");
            }
        }
        on(day);
        rig.load(entry);
        rig.load(entry);
        assertThat(rig.rows("ev")).containsExactlyInAnyOrderElementsOf(before);
        write(4, 5);
        on(4);
        rig.load(entry);
        assertThat(rowsByDay()).isEqualTo(Map.of(1, 300L, 2, 300L, 3, 300L, 4, 5L));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void droppedRowsNeverReturnButLateOnesArrive(boolean onlyPartition) {
        loadDays(BY_ID, 100);
        String drop = "ALTER TABLE ev DROP PARTITION (dt < '2025-01-03') PURGE";
        if (onlyPartition) {
            rig.sql(drop);
        }
        write(9, 10);
        on(9);
        rig.load(BY_ID);
        rig.sql(drop);
        write(10, 10);
        on(10);
        rig.load(BY_ID);
        db.execute("INSERT INTO ev VALUES (500, NULL)");
        on(11);
        rig.load(BY_ID);
        assertThat(rowsByDay()).isEqualTo(Map.of(9, 10L, 10, 10L, 11, 1L));

        rig.sql("TRUNCATE TABLE ev PARTITION (dt = '2025-01-09') FORCE");
        on(9);
        rig.load(BY_ID);
        assertThat(rowsByDay()).isEqualTo(Map.of(9, 10L, 10, 10L, 11, 1L));
    }

    @Test
    void droppedRowsStayAwayWhenAColumnGoesOrThePipelineIsRenamed() {
        String entry = BY_TIME.replace("columns: [id, at], ", "");
        db.execute("ALTER TABLE ev ADD note INT", "INSERT INTO ev VALUES (1, '2025-01-01', 1), (2, NULL, 2)");
        on(1);
        rig.load(entry);
        rig.sql("ALTER TABLE ev DROP PARTITION (dt = '2025-01-01') PURGE");
        db.execute("ALTER TABLE ev DROP note", "INSERT INTO ev VALUES (3, '2025-01-01 00:00:01')");
        for (int day = 2; day <= 3; day++) {
            on(day);
            rig.load(entry);
            rig.name = "renamed";
        }
        assertThat(rowsByDay()).isEqualTo(Map.of(2, 1L));
    }

    @Test
    void severalLostDatesAreLoadedAgainOnceTheLossIsAccepted() {
        loadDays(BY_ID, 1, 2, 3);
        rig.delete("ev/dt=2025-01-01");
        rig.delete("ev/dt=2025-01-02");
        on(1);
        assertThat(rig.fail(BY_ID)).hasMessageContainingAll("dt=2025-01-02 holds 0 rows", "truncate them first");
        for (int day = 2; day >= 1; day--) {
            rig.sql("TRUNCATE TABLE ev PARTITION (dt = '2025-01-0" + day + "') FORCE");
        }
        for (int day = 1; day <= 3; day++) {
            on(day);
            Rig.succeeded(rig.runInRange(BY_ID));
        }
        assertThat(rowsByDay()).isEqualTo(Map.of(1, 1L, 2, 2L, 3, 3L));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void fullReloadsOneDateAndNoneThatWasDropped(boolean byTime) {
        String entry = byTime ? BY_TIME : BY_ID;
        loadDays(entry, 300, 300, 300, 300);
        rig.sql("ALTER TABLE ev DROP PARTITION (dt = '2025-01-01'), PARTITION (dt = '2025-01-03') PURGE");
        write(5, 5);
        on(2);
        rig.loadFull(entry);
        assertThat(rowsByDay()).isEqualTo(Map.of(2, 300L, 4, 300L));
        on(5);
        rig.load(entry);
        rig.loadFull(entry);
        on(6);
        rig.load(entry);
        assertThat(rowsByDay()).isEqualTo(Map.of(2, 300L, 4, 300L, 5, 5L));
    }

    @Test
    void fullTakesEveryRowOfASourceThatWasRefilled() {
        String entry = BY_ID.replace("[id]", "[id, at]");
        loadDays(entry, 30, 30);
        rig.sql("ALTER TABLE ev DROP PARTITION (dt = '2025-01-01') PURGE");
        db.execute("UPDATE ev SET at = at + INTERVAL 1 YEAR");
        on(3);
        assertThat(rig.fail(entry)).hasMessageContaining("Other rows now have");
        rig.loadFull(entry);
        assertThat(rowsByDay()).isEqualTo(Map.of(2, 30L, 3, 60L));
    }

    @Test
    void dateGetsBackTheRowsThatItsLiveRunReadPastMidnight() {
        ZoneOffset behind = ZoneOffset.ofHours(-18);
        rig.top = "timezone: '" + behind + "'";
        rig.sourceKeys = ", session-timezone: '+12:00'";
        db.execute("INSERT INTO ev VALUES (1, UTC_TIMESTAMP() + INTERVAL 11 HOUR), (2, NULL)");
        LocalDate today = LocalDate.now(behind);
        for (int day = 0; day < 2; day++) {
            rig.date = today.plusDays(day);
            rig.load(BY_TIME);
        }
        rig.sql("TRUNCATE TABLE ev PARTITION (dt = '" + today + "') FORCE");
        rig.top = "timezone: '+14:00'";
        rig.date = today;
        assertThat(rig.load(BY_TIME).notices()).singleElement().asString().contains("It had 2, and 2 were added");
    }

    @Test
    void droppedRowWithNoCursorDoesNotJoinAnotherDate() {
        db.execute("INSERT INTO ev VALUES (1, NULL)");
        loadDays(BY_TIME, 1, 1, 1);
        rig.sql("ALTER TABLE ev DROP PARTITION (dt < '2025-01-03') PURGE");
        on(2);
        rig.load(BY_TIME);
        assertThat(rowsByDay()).isEqualTo(Map.of(2, 1L, 3, 1L));
    }

    @Test
    void earlierDateTakesNoNewRows() {
        loadDays(BY_ID, 2, 2);
        write(3, 2);
        on(1);
        assertThat(rig.load(BY_ID).notices()).singleElement().asString().contains("gone on to 2025-01-02");
        on(3);
        rig.load(BY_ID);
        assertThat(rowsByDay()).isEqualTo(Map.of(1, 2L, 2, 2L, 3, 2L));
    }

    @Test
    void slipIntoTheFutureDoesNotHoldUpRealDates() {
        write(1, 1);
        rig.date = LocalDate.of(2099, 1, 30);
        rig.load(BY_ID);
        write(2, 1);
        on(2);
        rig.load(BY_ID);
        assertThat(rowsByDay()).isEqualTo(Map.of(30, 1L, 2, 1L));
    }

    @Test
    void backfillPutsEachRowIntoItsDate() {
        IntStream.rangeClosed(1, 4).forEach(day -> write(day, 10 * day));
        for (int round = 0; round < 2; round++) {
            for (int day = 1; day <= 3; day++) {
                on(day);
                Rig.succeeded(rig.runInRange(BY_TIME));
            }
            assertThat(rowsByDay()).isEqualTo(Map.of(1, 10L, 2, 20L, 3, 30L));
        }
    }

    @Test
    void backfillIsRefusedWhereRowsCannotGoByDate() {
        write(1, 1);
        on(1);
        assertThat(rig.runInRange(BY_ID).tables().get(0).failure()).hasMessageContaining("no date or time");
        on(9);
        rig.load(BY_TIME);
        on(1);
        assertThat(rig.runInRange(BY_TIME).tables().get(0).failure()).hasMessageContaining("gone on to 2025-01-09");
    }
}
