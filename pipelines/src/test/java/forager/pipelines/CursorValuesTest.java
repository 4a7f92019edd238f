package forager.pipelines;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Cursors whose values do not simply count up, and rows that look new although they are not. */
class CursorValuesTest extends WithRig {
    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            append                ; 1       ; UNIX_TIMESTAMP() * 1000
            append, lookback: 60  ; 1       ; UNIX_TIMESTAMP() * 1000
            merge, recheck: never ; 1       ; 4102444800
            append                ; 1000    ; UNIX_TIMESTAMP() * 1000
            append                ; 1000    ; UNIX_TIMESTAMP() * 1000000
            merge, recheck: never ; 1000000 ; 0
            """)
    void integerClockMissesNoLateRowAndNoneAfterAStrayValue(String mode, long unit, String stray) {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, at BIGINT, KEY (at))");
        rig.fill("t", 11_000, "n, UNIX_TIMESTAMP() * " + unit);
        db.execute("INSERT INTO t VALUES (0, " + stray + ")");
        String entry = "from: t, cursor: at, mode: " + mode;
        rig.load(entry);
        db.execute("INSERT INTO t VALUES (-1, (UNIX_TIMESTAMP() - 30) * " + unit + ")");
        assertThat(rig.load(entry).result().written()).isEqualTo(1);
        rig.assertEqualToSource(entry);
    }

    @Test
    void oneHighIdHidesNoLaterRow() {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY)");
        rig.fill("t", 30_000, "n");
        db.execute("INSERT INTO t VALUES (99999999)");
        String entry = "from: t, mode: append, cursor: id";
        rig.load(entry);
        db.execute("INSERT INTO t VALUES (30001)");
        assertThat(rig.load(entry).counts()).containsEntry("rows-written", 1L).containsEntry("rows-read", 10_001L);
    }

    @Test
    void idsThatPassThroughTheRangeOfTimesAreIds() {
        db.execute("CREATE TABLE t (id BIGINT PRIMARY KEY)");
        rig.fill("t", 40_000, "UNIX_TIMESTAMP() + 86400 - 5000 + n");
        rig.load("from: t, mode: append, cursor: id");
        assertThat(rig.load("from: t, mode: append, cursor: id").result().read())
                .isEqualTo(10_001);
    }

    @ParameterizedTest
    @CsvSource({"15000, 16000, 0", "5000, 3000, 0", "5000, 1, 0", "12000, 3000, 9000", "2, 3, 0"})
    void appendStopsWhenIdsAreUsedAgain(int before, int after, int purged) {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, kind TEXT, v TEXT, deleted_at DATETIME)");
        rig.fill("t", before, "n, 'click', CONCAT('old', n), NULL");
        db.execute("DELETE FROM t WHERE id <= " + purged);
        String entry = "from: t, mode: append, cursor: id";
        rig.load(entry);
        db.execute("TRUNCATE t");
        rig.load(entry);
        rig.fill("t", after, "n, 'click', CONCAT('new', n), NULL");
        assertThat(rig.fail(entry)).hasMessageContainingAll("Other rows now have", "--full");
        assertThat(rig.rows("t")).hasSize(before - purged);
    }

    @Test
    void cursorThatIsKeptGoesOnAlsoUnderANewName() {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, status TEXT)", "INSERT INTO t VALUES (1, 'new'), (2, 'new')");
        String entry = "from: t, mode: append, cursor: id";
        rig.load(entry);
        db.execute("UPDATE t SET status = 'done'", "INSERT INTO t VALUES (3, 'new')");
        rig.name = "renamed";
        assertThat(rig.fail(entry)).hasMessageContaining("--keep");
        try (PipelineRunner runner = rig.runner(entry)) {
            runner.cursors(List.of(), /* keep= */ true);
        }
        rig.load(entry);
        assertThat(rig.rows("t")).containsExactly("1|new", "2|new", "3|new");
    }

    @Test
    void updatesAndPurgesAreNoRefill() {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, payload TEXT, sent INT)");
        rig.fill("t", 100, "n, n, 0");
        String entry = "from: t, mode: append, cursor: id";
        rig.load(entry);
        int id = 100;
        for (String change : List.of("UPDATE t SET sent = 1", "DELETE FROM t WHERE id < 50", "DELETE FROM t")) {
            db.execute(change, "INSERT INTO t VALUES (" + ++id + ", 'x', 0)");
            assertThat(rig.load(entry).result().written()).isEqualTo(1);
        }
    }

    @Test
    void updateWithinTheSameSecondIsANewVersion() {
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, v INT, at DATETIME)", "INSERT INTO t VALUES (1, 1, '2025-01-01')");
        String entry = "from: t, mode: append, cursor: at";
        rig.load(entry);
        db.execute("UPDATE t SET v = 2");
        rig.load(entry);
        db.execute("ALTER TABLE t ADD w INT DEFAULT 7");
        rig.load(entry);
        rig.load(entry);
        db.execute("UPDATE t SET w = 8");
        rig.load(entry);
        assertThat(rig.rows("t"))
                .extracting(row -> row.replace("2025-01-01 00:00:00|", ""))
                .containsExactly("1|1|NULL", "1|2|NULL", "1|2|8");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            now(6)                              ; append, cursor: id
            DATE_FORMAT(now(), '%Y%m%d%H%i%s')  ; append, cursor: id
            uuid()                              ; append, cursor: id
            sysdate()                           ; append, cursor: id
            now(6)                              ; merge, key: id, cursor: id
            now(6) + INTERVAL 8 HOUR            ; merge, key: id, cursor: id
            now(6)                              ; merge, key: id
            """)
    void timeOfReadingMakesNoNewRow(String expression, String mode) {
        db.execute("CREATE TABLE t (id INT, v INT)", "INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)");
        String entry = "query: \"SELECT id, v, " + expression + " AS etl FROM t\", to: q, mode: " + mode;
        rig.load(entry);
        db.execute("INSERT INTO t VALUES (4, 4)", expression.contains("%s") ? "DO SLEEP(1)" : "DO 0");
        assertThat(rig.load(entry).result().written()).isEqualTo(1);
        rig.assertEqualToSource(entry);
        assertThat(rig.rows("q")).hasSize(4);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "now(6) AS etl FROM t WHERE v = 'sysdate()'",
                "`sysdate(6)` AS etl FROM (SELECT *, sysdate(6) FROM t) x"
            })
    void sysdateInATextOrANameIsNoCall(String rest) {
        db.execute("CREATE TABLE t (id INT, v TEXT)", "INSERT INTO t VALUES (1, 'sysdate()')");
        String entry = "query: \"SELECT id, " + rest + "\", to: q, mode: append, cursor: id";
        rig.load(entry);
        assertThat(rig.load(entry).result().written()).isZero();
    }

    @Test
    void aClockBehindAViewOrOnlyInTheNewestRowsMakesNoNewRow() {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, at DATETIME)");
        rig.fill("t", 150, "n, '2020-01-01' + INTERVAL n SECOND");
        db.execute(
                "CREATE VIEW v AS SELECT *, SYSDATE() AS etl, IF(id > 140, TIMESTAMPDIFF(MICROSECOND, at, NOW(6)), 0) AS age FROM t");
        String entry = "from: v, mode: append, cursor: at";
        rig.load(entry);
        db.execute("INSERT INTO t VALUES (151, '2020-01-01 01:00')");
        assertThat(rig.load(entry).result().written()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "TIMESTAMPDIFF(DAY, at, NOW())"})
    void rowsThatAClockInWhereHoldsBackArriveLater(String age) {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, day DATE, at DATETIME, KEY (day))");
        rig.fill("t", 300, "n, IF(n > 120, '2020-01-09', '2020-01-01'), IF(n > 290, NOW(), '2020-01-01')");
        db.execute("CREATE VIEW v AS SELECT id, day, " + age + " AS age FROM t WHERE at < NOW() - INTERVAL 1 HOUR");
        String entry = "from: v, mode: append, cursor: day";
        rig.load(entry);

        db.execute("UPDATE t SET at = '2020-01-02'", "DELETE FROM t WHERE id = 200");
        rig.load(entry);

        assertThat(rig.rows("v"))
                .extracting(row -> row.replaceAll("\\|.*", ""))
                .hasSize(300)
                .doesNotHaveDuplicates();
    }

    /** The first view stands for yesterday's reading of the second. */
    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            CURDATE()                       ; at > NOW() - INTERVAL 1450 MINUTE ; append
            DATE_FORMAT(NOW(), '%Y%m%d%H')  ; at > NOW() - INTERVAL 1450 MINUTE ; append
            DATE_FORMAT(NOW(), '%Y%m')      ; at > NOW() - INTERVAL 3 DAY       ; append
            CURDATE()                       ; at >= CURDATE() - INTERVAL 1 DAY  ; scd2, key: id
            CURDATE()                       ; at BETWEEN NOW() - INTERVAL 1450 MINUTE AND NOW() ; append
            CURDATE()                       ; at BETWEEN NOW() - INTERVAL 3 DAY AND NOW()       ; append
            CURDATE()                       ; at > NOW() - INTERVAL 1450 MINUTE GROUP BY id, at ; append
            """)
    void dateOfReadingMakesNoNewRowWhereOnlyRecentRowsAreKept(String date, String recent, String mode) {
        String view = "CREATE OR REPLACE VIEW v AS SELECT id, at, NOW(6) AS etl, %s AS dt FROM t WHERE " + recent;
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, at DATETIME)",
                "INSERT INTO t VALUES (1, '2020-01-01'), (2, CURDATE() - INTERVAL 2 SECOND)",
                view.formatted(date.replaceFirst("\\w+\\(\\)", "DATE '2020-01-15'")));
        String entry = "from: v, cursor: at, mode: " + mode;
        rig.load(entry);

        db.execute(view.formatted(date));
        rig.load(entry);

        assertThat(rig.rows("v")).hasSize(1);
    }

    /** The server cannot merge these views into Forager's queries. The first stands for an earlier reading of the second. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT id, at, %1$s AS dt FROM t WHERE %2$s GROUP BY id, at, dt",
                "SELECT DISTINCT id, at, %1$s AS dt FROM t WHERE %2$s",
                "SELECT id, at, %1$s AS dt FROM t WHERE %2$s UNION SELECT id, at, %1$s FROM t WHERE id = 0",
                "SELECT id, at, %1$s AS dt, (SELECT MAX(id) FROM t o WHERE o.id = t.id) AS n FROM t WHERE %2$s"
            })
    void norWhereTheyAreGrouped(String select) {
        String view = "CREATE OR REPLACE VIEW v AS " + select;
        String recent = "at BETWEEN NOW() - INTERVAL 3 DAY AND NOW()";
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, at DATETIME)",
                "INSERT INTO t VALUES (1, CURDATE())",
                view.formatted("DATE '2020-01-15'", recent));
        rig.load("from: v, cursor: at, mode: append");

        db.execute(view.formatted("CURDATE()", recent));

        assertThat(rig.load("from: v, cursor: at, mode: append").result().written())
                .isZero();
    }

    @Test
    void dayThatTheClockPicksIsNoTimeStampThoughYesterdayHasItsCursor() {
        String view = "CREATE OR REPLACE VIEW v AS SELECT id, at, %s AS day FROM t WHERE t.day = CURDATE()";
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, at DATETIME, day DATE)",
                "INSERT INTO t VALUES (1, '2020-01-01', CURDATE() - INTERVAL 1 DAY), (2, '2020-01-01', CURDATE())",
                view.formatted("day - INTERVAL 1 MONTH"));
        String entry = "from: v, mode: merge, key: id, cursor: at";
        rig.load(entry);

        db.execute(view.formatted("day"));

        assertThat(rig.load(entry).result().updated()).isEqualTo(1);
    }

    /** The first view stands for yesterday's reading of the second. */
    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            2   ; append
            2   ; merge, key: id
            2   ; scd2, key: id
            4   ; append
            4   ; scd2, key: id
            500 ; merge, key: id
            """)
    void dayOfADailyCopyIsNoTimeStampThoughNothingElseHasChanged(int daysFromYesterday, String mode) {
        String view = "CREATE OR REPLACE VIEW v AS SELECT * FROM t WHERE day = ";
        db.execute("CREATE TABLE t (id INT, at DATETIME, day DATE, PRIMARY KEY (id, day))");
        rig.fill(
                "t",
                daysFromYesterday,
                "1, CURDATE() - INTERVAL 3 DAY, CURDATE() + INTERVAL CAST(n AS SIGNED) - 2 DAY");
        db.execute(view + "(SELECT MIN(day) FROM t)");
        String entry = "from: v, cursor: at, mode: " + mode;
        rig.load(entry);

        db.execute(view + "CURDATE()");

        assertThat(rig.load(entry).result().written()).isPositive();
    }

    @Test
    void functionThatRefusesNullMayGiveTheDateOfReading() {
        String view =
                "CREATE OR REPLACE VIEW v AS SELECT id, at, %s AS dt FROM t WHERE at > NOW() - INTERVAL 1450 MINUTE";
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, at DATETIME)",
                "INSERT INTO t VALUES (1, CURDATE())",
                "CREATE FUNCTION today(id INT) RETURNS DATE NO SQL BEGIN"
                        + " IF id IS NULL THEN SIGNAL SQLSTATE '45000'; END IF; RETURN CURDATE(); END",
                view.formatted("DATE '2020-01-15'"));
        rig.load("from: v, cursor: at, mode: append");

        db.execute(view.formatted("today(id)"));

        assertThat(rig.load("from: v, cursor: at, mode: append").result().written())
                .isZero();
    }

    @Test
    void ageMakesNoNewRowBesideTodayFromACalendar() {
        String view = "CREATE OR REPLACE VIEW v AS SELECT id, at, day, TIMESTAMPDIFF(HOUR, at, NOW()) + %d AS age"
                + " FROM t JOIN calendar ON day = CURDATE()";
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, at DATETIME)",
                "INSERT INTO t VALUES (1, NOW() - INTERVAL 150 MINUTE)",
                "CREATE TABLE calendar (day DATE PRIMARY KEY)",
                "INSERT INTO calendar VALUES (CURDATE()), (CURDATE() + INTERVAL 1 DAY), (CURDATE() + INTERVAL 2 DAY)",
                view.formatted(0));
        rig.load("from: v, cursor: at, mode: append");

        db.execute(view.formatted(1));

        assertThat(rig.load("from: v, cursor: at, mode: append").result().written())
                .isZero();
    }

    @Test
    void dayOfADailyCopyServesAsACursorThoughTomorrowsIsThere() {
        db.execute(
                "CREATE TABLE t (id INT, day DATE, KEY (day))",
                "INSERT INTO t VALUES (1, CURDATE()), (1, CURDATE() + INTERVAL 1 DAY)",
                "CREATE VIEW v AS SELECT * FROM t WHERE day = CURDATE()");
        assertThat(rig.load("from: v, mode: append, cursor: day").result().written())
                .isEqualTo(1);
    }

    @Test
    void storedDayIsNoTimeStampThoughOnlyTodaysRowsAreSampled() {
        String view = "CREATE OR REPLACE VIEW v AS SELECT id, at, %s AS day FROM t"
                + " WHERE at BETWEEN NOW() - INTERVAL 1450 MINUTE AND NOW()";
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, at DATETIME)");
        rig.fill("t", 150, "n, IF(n = 150, CURDATE() - INTERVAL 2 SECOND, CURDATE())");
        db.execute(view.formatted("DATE(at) - INTERVAL 1 MONTH"));
        String entry = "from: v, mode: merge, key: id, cursor: at";
        rig.load(entry);

        db.execute(view.formatted("DATE(at)"));

        assertThat(rig.load(entry).result().updated()).isGreaterThanOrEqualTo(149);
    }

    @Test
    void dayThatTheClockPicksIsNoTimeStamp() {
        db.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, day DATE)",
                "INSERT INTO t VALUES (1, CURDATE()), (2, CURDATE() + INTERVAL 1 DAY)",
                "CREATE VIEW v AS SELECT id, day - INTERVAL 1 DAY AS day FROM t WHERE id = 1");
        String entry = "from: v, mode: merge, key: [id]";
        rig.load(entry);

        db.execute("ALTER VIEW v AS SELECT id, day FROM t WHERE day = CURDATE()");

        assertThat(rig.load(entry).result().written()).isEqualTo(1);
    }

    @Test
    void valueThatFollowsTheClockIsStillMerged() {
        db.execute("CREATE TABLE t (id INT, at DATETIME(6))", "INSERT INTO t VALUES (1, '2020-01-01')");
        String entry =
                "query: 'SELECT id, TIMESTAMPDIFF(MICROSECOND, at, now(6)) AS age FROM t', to: q, mode: merge, key: id";
        rig.load(entry);
        assertThat(rig.load(entry).result().updated()).isEqualTo(1);
    }

    @Test
    void timeOfReadingIsRefusedAsACursor() {
        db.execute(
                "CREATE TABLE t (id INT)",
                "INSERT INTO t VALUES (1)",
                "CREATE VIEW v AS SELECT id, now() AS at FROM t");
        assertThat(rig.fail("from: v, mode: append, cursor: at")).hasMessageContaining("time of the reading");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "DATE(now())",
                "DATE(SysDate())",
                "DATE(sysdate(6) - INTERVAL 1 DAY)",
                "YEAR(sysdate()), DATE(sysdate())",
                "0 AS `no#`, /* today''s */ DATE(sysdate()) /* ''s */"
            })
    void soIsItsDay(String day) {
        db.execute("CREATE TABLE t (id INT)", "INSERT INTO t VALUES (1)");
        assertThat(rig.fail("query: 'SELECT id, " + day + " AS day FROM t', to: q, mode: append, cursor: day"))
                .hasMessageContaining("time of the reading");
    }

    @Test
    void sqlIsSavedOnlyAsADigest() {
        db.execute("CREATE TABLE t (id INT)", "INSERT INTO t VALUES (1)");
        rig.load("query: \"SELECT id, 'pepper' AS h FROM t\", to: q, mode: append, cursor: id");
        rig.load("from: t, where: \"'salt' <> ''\", mode: append, cursor: id");
        for (String table : List.of("q", "t")) {
            assertThat(rig.<String>inWarehouse(open ->
                            open.state().notes(rig.name(table), "progress").toString()))
                    .contains("sha256:")
                    .doesNotContain("pepper", "salt");
        }
        assertThat(rig.fail("query: \"SELECT id, 'pepper2' AS h FROM t\", to: q, mode: append, cursor: id"))
                .hasMessageContaining("source changed")
                .hasMessageNotContaining("pepper");
    }
}
