package forager.query.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LookaheadTest extends WithConsole {
    @BeforeEach
    void makeTable() {
        sql.run("create table t as select 1 n; set hivevar:v=1");
    }

    /** Returns once the query has been typed ahead of its turn. */
    private Statement expected(String query) {
        List<Statement> later = Script.split(query, "");
        sql.session.expect(later);
        assertThat(ForkJoinPool.commonPool().awaitQuiescence(1, TimeUnit.MINUTES))
                .isTrue();
        return later.get(0);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        select sum(n) from t                  | insert into t values (2)                                      | 3
        select * from t                       | drop table t; create table t as select 'a' s                  | a
        select * from t                       | create temporary table t as select 5 n                        | 5
        select * from t                       | create database d; use d; create table t as select 6 n        | 6
        select * from u                       | create view u as select 7 n                                   | 7
        select n + ${v} from t                | set hivevar:v=8                                               | 9
        select from_unixtime(0, 'mm') from t  | set hive.local.time.zone=GMT+00:20                            | 20
        """)
    void aQuerySeesWhatHappenedAfterItWasTyped(String query, String change, String row) {
        Statement statement = expected(query);
        Script.split(change, "").forEach(sql::rows);
        assertThat(sql.rows(statement)).containsExactly(row);
    }

    @Test
    void aDroppedTableIsMissedInTheQuerysTurn() {
        Statement statement = expected("select * from t");
        sql.run("drop table t");
        assertThatThrownBy(() -> sql.rows(statement)).hasMessageContaining("no table default.t");
    }

    @Test
    void theClockAndFilesAreReadInTheQuerysTurn() throws IOException {
        sql.write("words", "old");
        Statement ofFile = expected("select in_file('new', '${here}/words')");
        Statement ofClock = expected("select current_timestamp");
        sql.write("words", "new");
        assertThat(sql.rows(ofFile)).containsExactly("true");
        String before =
                sql.rows(Script.split("select current_timestamp", "").get(0)).get(0);
        assertThat(sql.rows(ofClock).get(0)).isGreaterThanOrEqualTo(before);
    }
}
