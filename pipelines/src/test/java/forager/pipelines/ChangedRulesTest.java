package forager.pipelines;

import static forager.pipelines.ColumnRulesTest.hmac;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import forager.core.ForagerException;
import forager.core.type.Column;
import forager.pipelines.report.TableReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Column rules that are added to a table with rows, or changed. */
class ChangedRulesTest extends WithRig {
    private static final String APPEND = "from: t, mode: append, cursor: at";
    private static final String MERGE = "from: t, mode: merge, cursor: at";
    private static final String DATED = ", partition-by: [{name: dt, value: '${run.date}'}]";
    private static final String MASK = ", mask: {phone: {hmac: k}}";
    private static final String OTHER_KEY = ", mask: {phone: {hmac: other}}";

    @BeforeEach
    void table() {
        db.execute("CREATE TABLE t (id INT PRIMARY KEY, phone BIGINT, pin VARCHAR(9), at DATETIME)");
        add(1);
        add(2);
    }

    private void add(int id) {
        db.execute("INSERT INTO t VALUES (" + id + ", 1380000000" + id + ", 'pin" + id + "', '2025-01-01 00:00:0" + id
                + "')");
    }

    /** The first cells of each row. */
    private List<String> rows(int cells) {
        return rig.rows("t").stream()
                .map(row -> String.join("|", List.of(row.split("\\|", -1)).subList(0, cells)))
                .sorted()
                .toList();
    }

    private static List<String> hashed(String key, int... ids) {
        return IntStream.of(ids)
                .mapToObj(id -> id + "|" + hmac(key, "1380000000" + id))
                .toList();
    }

    /** In text files, a search finds what is anywhere under the warehouse. */
    private void assertNowhere(String... values) throws IOException {
        try (Stream<Path> files = Files.walk(rig.folder.resolve("warehouse"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                assertThat(file + new String(Files.readAllBytes(file), ISO_8859_1))
                        .as("%s", file)
                        .doesNotContain(values);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                APPEND,
                APPEND + DATED,
                "from: t, mode: append, cursor: id",
                MERGE,
                MERGE + ", key: [phone], bucket-by: {columns: [phone], count: 3}",
                "from: t, mode: merge"
            })
    void newRulesRewriteTheStoredRowsAndKeepThoseThatTheSourceDeleted(String mode) throws IOException {
        String entry = mode + ", format: text";
        rig.load(entry);
        db.execute("DELETE FROM t WHERE id = 1");
        add(3);
        rig.date = rig.date.plusDays(1);
        String ruled = entry + MASK + ", drop-columns: [pin], rename: {id: user_id, at: changed_at}";
        assertThat(rig.verify(ruled).failure()).hasMessageContaining("other column rules");

        rig.load(ruled);
        rig.load(ruled);

        assertThat(Column.names(rig.table("t").columns())).containsExactly("user_id", "phone", "changed_at");
        assertThat(rows(2)).isEqualTo(hashed("k", 1, 2, 3));
        assertThat(rig.notices)
                .filteredOn(notice -> notice.startsWith("Rewrote the 2 stored rows"))
                .hasSize(1);
        assertNowhere("1380000000", "pin1", "pin2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"mode: replace", "mode: merge", "mode: append, cursor: at"})
    void aMaskedPartitionColumnGetsNewFolders(String mode) throws IOException {
        String entry = "from: t, format: text, partition-by: [phone], " + mode;
        rig.load(entry);

        rig.load(entry + MASK);
        rig.load(entry + MASK);

        assertThat(rig.partitions("t"))
                .containsExactlyInAnyOrder(List.of(hmac("k", "13800000001")), List.of(hmac("k", "13800000002")));
        assertThat(rig.rows("t")).hasSize(2);
        assertNowhere("1380000000");
    }

    @ParameterizedTest
    @ValueSource(strings = {APPEND, MERGE, "from: t, mode: scd2", APPEND + ", columns: [id, at]"})
    void aPartitionOfAnotherNameFollowsTheMaskOfItsColumn(String mode) throws IOException {
        String entry = mode + ", format: text, partition-by: [{name: p, column: phone}]";
        rig.load(entry);
        db.execute("DELETE FROM t WHERE id = 1");
        rig.load(entry + MASK);
        rig.load(entry + MASK);

        assertThat(rig.partitions("t"))
                .containsExactlyInAnyOrder(List.of(hmac("k", "13800000001")), List.of(hmac("k", "13800000002")));
        assertThat(rig.rows("t")).hasSize(2);
        assertThat(rig.notices)
                .filteredOn(notice -> notice.startsWith("Rewrote"))
                .hasSize(1);
        assertNowhere("1380000000");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
  columns: [id, at], compute: {copy: upper(pin)}                                   | columns: [id, at], compute: {copy: upper(pin)}                                   | mask: {pin: {hmac: k}}
  columns: [id, at], compute: {copy: upper(pin)}                                   | columns: [id, at]                                                                | drop-columns: [pin]
  compute: {copy: upper(pin)}                                                      | rename: {pin: code}                                                              | mask: {code: redact}
  compute: {copy: upper(pin)}, partition-by: [{name: p, column: copy}]             | compute: {copy: upper(pin)}, partition-by: [{name: p, column: copy}]             | mask: {pin: {hmac: k}}
  """)
    void aComputedCopyIsFoundHoweverItWasMade(String first, String later, String rule) throws IOException {
        String entry = APPEND + ", format: text, ";
        rig.load(entry + first);
        rig.load(entry + later);
        rig.notices.clear();
        rig.load(entry + later + ", " + rule);
        rig.load(entry + later + ", " + rule);

        assertThat(rows(1)).containsExactly("1", "2");
        assertThat(rig.notices).singleElement().asString().contains("emptied `copy`");
        assertNowhere("PIN1", "pin1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
  at     | rename: {id: k, pin: code}
  at     | mask: {phone: {hmac: k}}
  id     | drop-columns: [pin]
  [none] | mask: {phone: redact}
  """)
    void rowsThatWereRemovedOnPurposeStayAway(String cursor, String rule) {
        String entry = "from: t, mode: append, partition-by: [{name: r, value: a}], cursor: " + cursor;
        rig.load(entry);
        rig.sql("INSERT OVERWRITE TABLE t PARTITION (r = 'a') SELECT id, phone, pin, `at` FROM t WHERE id = 1");
        add(3);
        assertThat(rig.fail(entry + ", checks: {rows-within: 0}, " + rule)).hasMessageContaining("2 rows, against 1");
        rig.load(entry + ", " + rule);
        rig.load(entry + ", " + rule);

        assertThat(rows(1)).containsExactly("1", "3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"mask: {phone: {hmac: k}}", "mask: {phone: redact}", "drop-columns: [phone]"})
    void aHiddenColumnThatTheSourceRenamesDoesNotArriveInTheClear(String rule) throws IOException {
        db.execute("CREATE TABLE u (phone TEXT, n INT)", "INSERT INTO u VALUES ('a', 1)");
        rig.top = "defaults: {" + rule + "}";
        String entry = MERGE + ", format: text";
        Rig.succeeded(rig.run(entry, "from: u"));
        db.execute("ALTER TABLE t CHANGE phone mobile BIGINT");

        assertThat(rig.run(entry, "from: u").tables().get(0).failure())
                .hasMessageContaining("`phone` has gone while `mobile` has come");
        assertNowhere("1380000000");
        Rig.succeeded(rig.run(entry + ", mask: {mobile: null}", "from: u"));
        db.execute("ALTER TABLE t ADD city TEXT");
        Rig.succeeded(rig.run(entry, "from: u"));
        assertThat(rig.rows("t")).hasSize(2).allMatch(row -> row.contains("|1380000000"));
    }

    @ParameterizedTest
    @ValueSource(strings = {", mask: {pin: redact}", ", rename: {pin: code}"})
    void twoJobsWithDifferentRulesDoNotTakeTurnsRewriting(String rule) {
        String east = APPEND + ", partition-by: [{name: region, value: east}]";
        String west = east.replace("east", "west");
        rig.load(east + rule);
        assertThat(rig.fail(west)).hasMessageContaining("need the same `mask` and `rename`");
        rig.load(west + rule);

        rig.load(west);
        add(3);
        rig.load(west);
        assertThat(rig.fail(east + rule)).hasMessageContaining("need the same `mask` and `rename`");
        rig.load(east);
        assertThat(rows(3)).filteredOn("3|13800000003|pin3"::equals).hasSize(2);
        Rig.succeeded(rig.run(east + rule, west + rule));
    }

    @Test
    void aRuleForAnotherColumnDoesNotHideDeletedKeysFromACheck() {
        String entry = "from: t, checks: {max-deleted: 0}";
        rig.load(entry);
        db.execute("DELETE FROM t WHERE id = 1");
        add(3);

        assertThat(rig.fail(entry + MASK)).hasMessageContainingAll("1 row deleted", "id=1");
    }

    @Test
    void anAppendCannotHideTheCursorThatItTookFromAList() {
        String entry = "from: t, mode: append, cursor: [at, id]";
        rig.load(entry);

        assertThat(rig.fail(entry + ", mask: {at: redact}")).hasMessageContaining("`at` is the cursor");
        rig.assertEqualToSource(entry);
    }

    @Test
    void aListOfCursorsPassesOverAHiddenColumn() {
        String entry = "from: t, mode: merge, cursor: [phone, at]" + MASK;
        rig.load(entry);
        add(3);
        rig.load(entry);

        assertThat(rows(2)).isEqualTo(hashed("k", 1, 2, 3));
    }

    @Test
    void inheritedRulesNeedNoColumnAndAreNotLostToAPipelinesOwn() throws IOException {
        Path base = rig.folder.resolve("base.yaml");
        Files.writeString(
                base,
                "defaults: {mask: {phone: {hmac: k}, email: redact}, drop-columns: [pin, '*password*'], rename: {nick: name}}");
        rig.top = "extends: base.yaml\ndefaults: {mask: {phone: {keep-last: 1}}, drop-columns: at}";
        rig.load("from: t");
        assertThat(rig.rows("t")).containsExactlyInAnyOrder("1|**********1", "2|**********2");

        rig.top = "extends: base.yaml\ndefaults: {mask: {card: redact}}";
        assertThatThrownBy(() -> rig.run("from: t")).hasMessageContaining("`card`, which is no column of any table");

        rig.top = "extends: base.yaml";
        Files.writeString(base, "defaults: {mask: {phnoe: redact}}");
        assertThatThrownBy(() -> rig.run("from: t"))
                .hasMessageContainingAll("base.yaml:1", "Did you mean `phone`?", "{phone: null}");
        rig.load("from: t, to: seen, mask: {phone: null}");
    }

    @Test
    void aMaskThatCannotWorkIsRefusedBeforeItIsApplied() {
        String entry = "from: t, mode: append, cursor: id, partition-by: [{name: m, column: at, pattern: yyyy-MM}]";
        rig.load(entry);
        List<String> before = rig.rows("t");

        assertThat(rig.fail(entry + ", mask: {at: {hmac: k}}")).hasMessageContaining("cannot give the partition `m`");
        assertThat(rig.rows("t")).isEqualTo(before);
    }

    @Test
    void aStoredValueInAnotherTypeGetsTheHashOfTheSources() {
        db.execute("CREATE TABLE v (price DECIMAL(6,2), rate FLOAT)", "INSERT INTO v VALUES (1.50, 0.1), (NULL, NULL)");
        rig.load("from: v, mode: append, types: {price: string, rate: double}");
        rig.load("from: v, mode: append, mask: {'*': {hmac: k}}");

        String row = hmac("k", "1.5") + "|" + hmac("k", "0.1");
        assertThat(rig.rows("v")).containsExactlyInAnyOrder(row, row, "NULL|NULL", "NULL|NULL");
    }

    @Test
    void fullOnADatedTableMasksTheOtherDatesToo() {
        String entry = "from: t" + DATED;
        rig.load(entry);
        rig.date = rig.date.plusDays(1);

        rig.loadFull(entry + MASK);

        assertThat(rows(2)).isEqualTo(hashed("k", 1, 1, 2, 2));
        try (PipelineRunner runner = rig.runner(entry + OTHER_KEY)) {
            assertThat(runner.run(List.of(), true).tables().get(0).failure()).hasMessageContaining("another mask key");
        }
    }

    @Test
    void anotherKeyStopsAnAppendUntilTheOldValuesAreGivenUp() {
        rig.load(APPEND + MASK);
        add(3);
        assertThat(rig.fail(APPEND + OTHER_KEY))
                .hasMessageContainingAll("`phone` has another mask key", "--full", "`redact`");
        assertThat(rig.fail(APPEND)).hasMessageContaining("`phone` is no longer masked");

        rig.load(APPEND + ", mask: {phone: redact}");
        add(4);
        rig.load(APPEND + OTHER_KEY);
        rig.load(APPEND + OTHER_KEY);

        assertThat(rows(2))
                .containsExactly(
                        "1|NULL", "2|NULL", "3|NULL", hashed("other", 4).get(0));
        rig.loadFull(APPEND);
        assertThat(rows(2)).contains("1|13800000001");
    }

    @Test
    void anotherKeyMakesAMergeLoadAnewUnlessRowsWouldBeLost() {
        rig.load(MERGE + MASK);
        rig.load(MERGE + OTHER_KEY);
        assertThat(rows(2)).isEqualTo(hashed("other", 1, 2));

        db.execute("DELETE FROM t WHERE id = 1");
        assertThat(rig.fail(MERGE + MASK)).hasMessageContaining("would lose 1 of its rows");
        rig.loadFull(MERGE + MASK);
        assertThat(rows(2)).isEqualTo(hashed("k", 2));
    }

    @Test
    void anotherKeyForTheKeyNeedsFullOrApplyDeletes() {
        String entry = MERGE + ", key: [phone]";
        rig.load(entry + MASK);

        assertThat(rig.fail(entry + OTHER_KEY)).hasMessageContainingAll("another mask key", "--full");
        rig.load(entry + OTHER_KEY + ", apply-deletes: true");
        assertThat(rows(2)).isEqualTo(hashed("other", 1, 2));
    }

    @ParameterizedTest
    @ValueSource(strings = {APPEND, MERGE})
    void harmlessEditsRewriteNothing(String entry) {
        db.execute("CREATE TABLE u (mail TEXT)", "INSERT INTO u VALUES ('a')");
        rig.load(entry + ", mask: {phone: {hmac: k}, pin: redact}");
        List<String> files = rig.tree("t");
        rig.top = "defaults: {mask: {mail: redact}}";
        String edited = entry + ", audit-columns: true, mask: {pin: redact, PHONE: {hmac: k}}";

        TableReport report = Rig.succeeded(rig.run(edited, "from: u"));

        assertThat(report.notices()).allMatch(notice -> notice.startsWith("Added the column `_"));
        assertThat(rig.tree("t")).isEqualTo(files);
        add(3);
        Rig.succeeded(rig.run(edited + ", compute: {twice: id * 2}", "from: u"));
        assertThat(rows(2)).isEqualTo(hashed("k", 1, 2, 3));
        assertThat(rig.notices).isEmpty();
    }

    @Test
    void whatWasComputedFromAClearValueGoesWithIt() throws IOException {
        String entry = APPEND + ", format: text, compute: {copy: \"concat('x', pin)\"}";
        rig.load(entry);
        assertThat(rig.fail(entry.replace("'x'", "'y'")))
                .hasMessageContaining("the expression that computes `copy` changed");
        add(3);

        rig.load(entry + ", mask: {pin: {keep-last: 1}}");

        assertThat(rig.rows("t"))
                .map(row -> row.substring(row.lastIndexOf('|') + 1))
                .containsExactlyInAnyOrder("NULL", "NULL", "x***3");
        assertNowhere("pin1", "pin2");
    }

    @Test
    void renamesCanSwapAndBeTakenBack() {
        rig.load(APPEND);
        add(3);
        rig.load(APPEND + ", rename: {phone: pin, pin: phone}");
        assertThat(Column.names(rig.table("t").columns())).containsExactly("id", "pin", "phone", "at");
        add(4);
        rig.load(APPEND);

        assertThat(Column.names(rig.table("t").columns())).containsExactly("id", "phone", "pin", "at");
        rig.assertEqualToSource(APPEND);
        assertThat(rig.rows("t")).hasSize(4);
    }

    @Test
    void oldRejectFilesAndErrorsGoAndALossIsStillNoticed() throws IOException {
        db.execute("INSERT INTO t VALUES (7, 13800000007, 'long-pin', '2025-01-01')");
        String entry = APPEND + ", format: text, types: {pin: 'varchar(4)'}, max-bad-rows: 9";

        assertThat(rig.fail(entry.replace("max-bad-rows: 9", "max-bad-rows: 0")))
                .hasMessageContaining("long-pin");
        assertThat(rig.load(entry).result().rejected()).isEqualTo(1);
        add(3);
        rig.load(entry);
        rig.delete("t/" + rig.tree("t").get(0));

        assertThat(rig.fail(entry + ", mask: {pin: redact}")).hasMessageContaining("Put the files back");

        assertNowhere("long-pin", "pin1", "pin3");
    }

    @Test
    void soDoThoseFromBeforeTheTableWasRenamed() throws IOException {
        db.execute("INSERT INTO t VALUES (7, 13800000007, 'long-pin', '2025-01-01')");
        String entry = "from: t, format: text, types: {pin: 'varchar(4)'}";
        assertThat(rig.fail(entry + ", to: old")).hasMessageContaining("long-pin");
        assertThat(rig.load(entry + ", to: old, max-bad-rows: 9").result().rejected())
                .isEqualTo(1);
        rig.sql("ALTER TABLE old RENAME TO t");

        rig.load(entry + ", max-bad-rows: 9, mask: {pin: redact}");

        assertNowhere("long-pin", "pin1");
    }

    @Test
    void aRewriteThatFailsAtAnyStepIsMadeOnceByTheNextRun() {
        rig.load(APPEND);
        add(3);
        for (int steps = 1; ; steps++) {
            AtomicInteger left = new AtomicInteger(steps);
            rig.observer = step -> {
                if (left.decrementAndGet() == 0) {
                    throw ForagerException.failed("cut short");
                }
            };
            if (rig.run(APPEND + MASK).exitCode() == 0) {
                assertThat(steps).isGreaterThan(2);
                break;
            }
            assertThat(rows(2))
                    .isIn(List.of("1|13800000001", "2|13800000002"), hashed("k", 1, 2), hashed("k", 1, 2, 3));
        }
        assertThat(rows(2)).isEqualTo(hashed("k", 1, 2, 3));
    }

    @Test
    void aDroppedDatesRowsStayAwayAndItsLeftoverFilesAreNamed() {
        rig.load(APPEND + DATED);
        rig.date = rig.date.plusDays(1);
        add(3);
        rig.load(APPEND + DATED);
        rig.sql("ALTER TABLE t DROP PARTITION (dt = '2025-01-31')");
        rig.date = rig.date.plusDays(1);
        add(4);

        rig.load(APPEND + DATED + MASK);
        rig.load(APPEND + DATED + MASK);

        assertThat(rows(2)).isEqualTo(hashed("k", 3, 4));
        assertThat(rig.notices).anyMatch(notice -> notice.contains("do not reach") && notice.contains("dt=2025-01-31"));
    }

    @Test
    void aHistoryTableKeepsItsVersionsAndGetsNoNewOnes() throws IOException {
        String entry = "from: t, mode: scd2, format: text";
        rig.load(entry);
        db.execute("UPDATE t SET at = '2025-02-02' WHERE id = 1");
        rig.load(entry);
        String ruled = entry + ", audit-columns: true, rename: {id: k}, drop-columns: [pin]";

        rig.load(ruled + MASK);

        assertThat(rows(2)).isEqualTo(hashed("k", 1, 1, 2));
        assertNowhere("1380000000", "pin1");
        assertThat(rig.fail(ruled + OTHER_KEY)).hasMessageContaining("another mask key");
        assertThat(rig.fail(entry + ", drop-columns: [id]")).hasMessageContaining("`id` is in the key");
    }

    @Test
    void rowsThatNoPipelineLoadedAreNotGuessedAt() {
        rig.sql(
                "CREATE TABLE t (id INT, phone STRING, pin STRING, `at` TIMESTAMP); INSERT INTO t VALUES (9, '13800000009', NULL, NULL)");

        assertThat(rig.fail(APPEND + MASK)).hasMessageContaining("run once without the rules");
        rig.load(APPEND);
        rig.load(APPEND + MASK);

        assertThat(rows(2)).isEqualTo(hashed("k", 1, 2, 9));
    }

    @Test
    void oneJobsDropLeavesAnothersValues() {
        String east = "from: t, mode: merge, partition-by: [{name: region, value: east}]";
        String west = east.replace("east", "west");
        Rig.succeeded(rig.run(east, west));

        Rig.succeeded(rig.run(east + ", drop-columns: [pin]", west));
        assertThat(rows(3))
                .containsExactly(
                        "1|13800000001|NULL", "1|13800000001|pin1", "2|13800000002|NULL", "2|13800000002|pin2");

        rig.top = "defaults: {drop-columns: [pin]}";
        Rig.succeeded(rig.run(east, west));
        assertThat(Column.names(rig.table("t").columns())).containsExactly("id", "phone", "at");
    }

    @Test
    void aFolderIsReplacedOrStops() throws IOException {
        String entry = "from: t, to-folder: warehouse/out, format: text";
        rig.load(entry + ", mode: append");
        assertThat(rig.fail(entry + ", mode: append" + MASK)).hasMessageContaining("cannot rewrite them");

        rig.load(entry + ", mode: replace" + MASK);
        rig.load(entry + ", mode: append" + MASK);

        assertNowhere("1380000000");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "types: {code: int} | mask: {code: {hmac: k}}",
                "types: {a: int}, max-bad-rows: 1 | drop-columns: a",
                "compute: {c: upper(a)} | compute: {c: upper(a)}, rename: {a: b, b: a}"
            })
    void mergeEndsAsAFullLoadWhereStoredRowsCannotTell(String before, String after) {
        db.execute(
                "CREATE TABLE m (id INT PRIMARY KEY, code VARCHAR(9), a VARCHAR(9), b VARCHAR(9), at DATETIME)",
                "INSERT INTO m VALUES (1, '007', 'x', 'y', '2025-01-01'), (2, '8', '1', 'z', '2025-02-01')");
        String merge = "from: m, mode: merge, cursor: at, lookback: 0s, recheck: never, ";
        rig.load(merge + before);
        rig.load(merge + after);
        rig.load("from: m, to: whole, " + after);
        assertThat(rig.rows("m")).hasSize(2).containsExactlyInAnyOrderElementsOf(rig.rows("whole"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ", partition-by: [part]", ", partition-by: [part], table-format: iceberg"})
    void mergeReadsItsSourceAgainOnlyIfTheRewriteLeavesSomethingOpen(String layout) {
        db.execute(
                "CREATE TABLE m (id INT PRIMARY KEY, part INT, a VARCHAR(9), b VARCHAR(9), c VARCHAR(9))",
                "INSERT INTO m VALUES (1, 1, 'abc', 'def', 'ghi'), (2, 2, 'jkl', 'mno', 'pqr')");
        String entry = "from: m, mode: merge, cursor: id" + layout + ", mask: {";
        Function<String, Boolean> readsAgain = masks -> {
            boolean again = rig.load(entry + masks + "}").notices().stream()
                    .anyMatch(notice -> notice.startsWith("Read every row"));
            rig.assertEqualToSource(entry + masks + "}");
            return again;
        };
        assertThat(readsAgain.apply("c: redact")).isFalse();
        assertThat(readsAgain.apply("c: redact, a: {hmac: key-of-the-test}")).isFalse();
        assertThat(readsAgain.apply("a: {hmac: key-of-the-test}")).isTrue();
        rig.sql("INSERT INTO m SELECT * FROM m WHERE id = 1");
        assertThat(readsAgain.apply("a: {hmac: key-of-the-test}, b: {keep-last: 1}"))
                .isTrue();
    }
}
