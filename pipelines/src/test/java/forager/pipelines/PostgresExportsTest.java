package forager.pipelines;

import static org.assertj.core.api.Assertions.assertThat;

import forager.pipelines.report.ExportReport;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Exports to PostgreSQL. {@link PostgresValuesTest} has the types that go back. */
class PostgresExportsTest extends WithPostgres {
    @Test
    void everyMode() throws IOException {
        db.execute(
                "CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, name text UNIQUE, kept int DEFAULT 7)");
        rig.login = db.user("secret", "SELECT, INSERT, UPDATE, DELETE");
        String into = "to: t, columns: [id, name], mode: ";
        export(text("1|a", "2|b") + into + "append");
        assertThat(fail(text("3|c", "2|d") + into + "append"))
                .hasMessageContainingAll("id=2", "t_pkey", "The PostgreSQL table is as it was");
        db.execute("UPDATE t SET kept = 8");

        ExportReport merged = export(text("2|x", "3|c", "2|y", "4|a", "\\N|z") + into + "merge, max-bad-rows: 2");
        assertThat(merged.rejected()).isEqualTo(2);
        assertThat(rows("TABLE t ORDER BY id")).containsExactly("1|a|8", "2|y|8", "3|c|7");

        assertThat(export(text("1|p", "9|q") + into + "update").notices())
                .anyMatch(notice -> notice.startsWith("1 of the rows found none"));
        assertThat(rows("TABLE t ORDER BY id")).containsExactly("1|p|8", "2|y|8", "3|c|7");

        assertThat(fail(text() + into + "replace")).hasMessageContaining("allow-empty");
        assertThat(export(text("5|y") + into + "replace").deleted()).isEqualTo(3);
        assertThat(rows("TABLE t")).containsExactly("5|y|7");
    }

    @Test
    void textArrivesAsItIsWhereverItsSpecialCharacterStands() {
        db.execute(
                "CREATE TABLE a (id serial, v varchar(18))",
                "INSERT INTO a (v) SELECT repeat('x', n) || chr(c) || repeat('N', m) FROM generate_series(0, 16) n,"
                        + " generate_series(0, 1) m, unnest(ARRAY[1, 9, 10, 13, 32, 39, 92, 233, 128512]) c",
                "CREATE TABLE b (LIKE a)");
        rig.load("from: a");

        export("from: a, to: b, mode: append");

        assertThat(rows("TABLE b ORDER BY id")).hasSize(306).isEqualTo(rows("TABLE a ORDER BY id"));
    }

    @Test
    void aSequenceThatIsLeftBehindIsNamedWithTheStatementThatMovesIt() throws IOException {
        db.execute("CREATE TABLE t (id serial PRIMARY KEY, name text)");
        assertThat(export(text("a") + "to: t, columns: [name], mode: append").notices())
                .isEmpty();
        String move = "SELECT setval('t_id_seq', max(\"id\")) FROM \"public\".\"t\"";
        assertThat(export(text("7|b") + "to: t, columns: [id, name], mode: append")
                        .notices())
                .singleElement()
                .matches(notice -> notice.endsWith(move));
        assertThat(export(text("8|c")
                                + "to: t, columns: [id, name], mode: append, post-sql: '%s'"
                                        .formatted(move.replace("'", "''")))
                        .notices())
                .isEmpty();
        assertThat(rows("SELECT nextval('t_id_seq')")).containsExactly("9");
    }

    @Test
    void aValueThatWouldChangeIsABadRowOrIsRounded() throws IOException {
        // The type, a value, and what `round` makes of it.
        List<List<String>> cases =
                """
        numeric(5,2)|1.005|1.01
        numeric(2,-3)|12500|13000
        numeric(50,1)|0.25|0.3
        integer|2.5|3
        real|0.123456789012|0.12345679
        money|1.005|$1.01
        timestamp(0)|2024-01-01 10:00:00.5|2024-01-01 10:00:01
        date|2024-01-01 10:00:00|2024-01-01
        time(0)|10:00:00.5|10:00:01
        time|10:00:00.0000009|10:00:00.000001
        interval day|1 day 02:00:00|1 day
        numeric(3,1)[]|{0.25}|{0.3}
        time|2024-01-01 10:00:00|10:00:00
                time|10:00:00+05|10:00:00
                timetz|2024-01-01 10:00:00+05|10:00:00+05
                varchar(2)|ab |
        smallint|32768|
        date|today|
        uuid|none|
        "char"|ab|
        int CHECK (v > 0)|0|
        int NOT NULL|\\N|
        """.lines().map(line -> List.of(line.split("\\|", -1))).toList();
        List<String> exports = new ArrayList<>();
        for (List<String> each : cases) {
            String table = "t" + exports.size();
            db.execute("CREATE TABLE " + table + " (v " + each.get(0) + ")");
            String entry = "query: \"SELECT CAST(" + (each.get(1).equals("\\N") ? "NULL" : "'" + each.get(1) + "'")
                    + " AS string) AS v\", mode: append, max-bad-rows: 1, to: " + table;
            exports.addAll(List.of(entry, entry + ", round: true"));
        }
        rig.load("query: SELECT 1 AS a, to: any");
        List<ExportReport> reports =
                run(List.of(), exports.toArray(String[]::new)).exports();
        for (int i = 0; i < cases.size(); i++) {
            String rounded = cases.get(i).get(2);
            assertThat(reports.get(2 * i).failure()).isNull();
            assertThat(reports.get(2 * i).rejected()).as("%s", cases.get(i)).isEqualTo(1);
            assertThat(rows("SELECT v::text FROM t" + 2 * i))
                    .as("%s", cases.get(i))
                    .isEqualTo(rounded.isEmpty() ? List.of() : List.of(rounded));
            assertThat(reports.get(2 * i + 1).notices()).as("%s", cases.get(i)).hasSize(rounded.isEmpty() ? 0 : 1);
        }
    }

    @Test
    void controlCharactersAndGeneratedColumns() throws IOException {
        db.execute(
                "CREATE TABLE t (id int PRIMARY KEY, s text, size int GENERATED ALWAYS AS (length(s)) STORED)",
                "CREATE TABLE back (LIKE t INCLUDING ALL)",
                "INSERT INTO t VALUES (1, E'a\\tb\\r\\n\\\\.\\n'), (2, '\\N')",
                "CREATE TABLE strict (id int, other int NOT NULL)");
        rig.load("from: t");
        export("from: t, to: back, mode: append");
        assertThat(rows("TABLE back ORDER BY id")).isEqualTo(rows("TABLE t ORDER BY id"));
        assertThat(fail(text("3|abc|4") + "to: back, mode: merge"))
                .hasMessageContainingAll("size", "computes another value");
        assertThat(fail("from: t, columns: [id], to: strict, mode: append, max-bad-rows: 9"))
                .hasMessageContaining("give it a default");
    }

    @Test
    void replaceNeverDeletesFromAnotherTable() throws IOException {
        db.execute(
                "CREATE TABLE parent (id int PRIMARY KEY, name text UNIQUE, extra int)",
                "CREATE TABLE child (parent int REFERENCES parent ON DELETE CASCADE)",
                "CREATE TABLE strict (parent int REFERENCES parent)",
                "INSERT INTO parent VALUES (1, 'a', 1), (2, 'b', 2), (3, 'c', 3)",
                "INSERT INTO child VALUES (1)",
                "INSERT INTO strict VALUES (3)");
        String into = "to: parent, columns: [id, name], mode: replace";
        assertThat(fail(text("3|c") + into)).hasMessageContainingAll("child has a row with parent = 1", "as it was");
        assertThat(fail(text("1|a") + into)).hasMessageContainingAll("strict_parent_fkey", "(id)=(3)");
        assertThat(fail(text("1|a", "3|c", "3|d") + into)).hasMessageContaining("line 3");

        export(text("1|x", "3|c", "4|b") + into);
        assertThat(rows("TABLE parent ORDER BY id")).containsExactly("1|x|null", "3|c|null", "4|b|null");
        assertThat(rows("TABLE child")).containsExactly("1");
    }

    @Test
    void aRowMayComeLongBeforeTheOneThatItRefersTo() throws IOException {
        db.execute(
                "CREATE TABLE t AS SELECT n AS id, NULLIF(n + 1, 3001) AS boss, repeat('x', 1000) AS pad FROM generate_series(1, 3000) n",
                "CREATE TABLE staff (id int PRIMARY KEY, boss int REFERENCES staff ON DELETE CASCADE, pad text)");
        rig.load("from: t");
        export("from: t, to: staff, mode: append");
        assertThat(rows("SELECT count(*) FROM staff")).containsExactly("3000");
        assertThat(fail(text("1|2|a") + "to: staff, mode: replace")).hasMessageContaining("boss = 2");
        export(text("1|5000|a", "5000|\\N|b") + "to: staff, mode: replace");
        assertThat(rows("TABLE staff ORDER BY id")).containsExactly("1|5000|a", "5000|null|b");
    }

    @Test
    void ownStatementsShareTheTransaction() throws IOException {
        db.execute("CREATE TABLE t (id int)", "INSERT INTO t VALUES (1)");
        String entry = text("2") + "to: t, mode: append, ";
        assertThat(fail(entry + "pre-sql: [TRUNCATE t, CREATE TABLE made ()], post-sql: [SELECT 1 / 0]"))
                .hasMessageContaining("division by zero");
        assertThat(fail(entry + "pre-sql: ['DELETE FROM t; COMMIT']"))
                .hasMessageContaining("`COMMIT` cannot run before an export");
        assertThat(fail(text() + "to: t, mode: append, pre-sql: [TRUNCATE t]")).hasMessageContaining("allow-empty");
        assertThat(rows("SELECT id, to_regclass('made') FROM t")).containsExactly("1|null");

        export(entry + "pre-sql: [TRUNCATE t], post-sql: ['DO $$ BEGIN INSERT INTO t VALUES (3); END $$', VACUUM t]");
        assertThat(rows("TABLE t ORDER BY id")).containsExactly("2", "3");
    }

    @Test
    void replaceKeepsNewRowsWhoseReferredKeyIsNull() throws IOException {
        db.execute(
                "CREATE TABLE t (id int PRIMARY KEY, code text UNIQUE, boss text REFERENCES t (code) ON DELETE CASCADE)",
                "INSERT INTO t VALUES (1, 'a', NULL), (2, NULL, 'a'), (3, 'c', 'a')");
        assertThat(fail(text("1|a|\\N", "4|\\N|c") + "to: t, mode: replace")).hasMessageContaining("boss = c");
        export(text("1|a|\\N", "2|\\N|a", "4|\\N|a") + "to: t, mode: replace");
        assertThat(rows("TABLE t ORDER BY id")).containsExactly("1|a|null", "2|null|a", "4|null|a");
    }

    @Test
    void aRuleOrTriggerCannotLeaveAnExportHalfDone() throws IOException {
        db.execute(
                "CREATE TABLE ruled AS SELECT 1 AS id, 1 AS v",
                "CREATE RULE frozen AS ON UPDATE TO ruled DO INSTEAD NOTHING",
                "CREATE TABLE kept AS TABLE ruled",
                "CREATE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN NULL; END $$",
                "CREATE TRIGGER soft BEFORE DELETE ON kept FOR EACH ROW EXECUTE FUNCTION skip()");
        assertThat(fail(text("1|2") + "to: ruled, mode: update, key: id")).hasMessageContaining("frozen");
        assertThat(fail(text("1|2") + "to: kept, mode: replace")).hasMessageContaining("trigger");
        assertThat(rows("TABLE kept")).containsExactly("1|1");
    }
}
