package forager.query.session;

import static org.assertj.core.api.Assertions.assertThat;

import forager.query.context.SessionOptions;
import forager.testing.PluginJar;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** What the walkthrough of Hive's own answers leaves out. */
class UserFunctionsTest extends WithConsole {
    private void create(String head, String type) {
        sql.run("create " + head + " as 'acme.Functions$" + type + "' using jar '" + FunctionJar.PATH + "'");
    }

    @Test
    void stateFollowsTheSortedRowsAcrossBatches() {
        create("temporary function numbered", "Rank");
        create("temporary function seq", "Sequence");
        create("temporary function calls", "Calls");
        assertThat(sql.run("""
    create table t stored as parquet as select cast(pos % 3 as string) k, pos n from (select posexplode(split(space(299999), ' '))) v;
    select count(*) from (select n, numbered(k) place from (select * from t distribute by k sort by k, n) s) r where place = n div 3 + 1;
    select count(*) from (select * from t sort by n desc) s lateral view calls(k) c where pos = 299999 - n;
    select count(distinct s) from (select seq() s from t) r""")).containsExactly("300000", "300000", "300000");
    }

    @Test
    void anAggregateIsResetAndKnowsHowItIsCalled() {
        create("temporary function joined", "Joined");
        create("temporary function tally", "Tally");
        assertThat(sql.run("""
                create table t as select stack(3, 'a', 1, 'a', 1, 'b', 2) as (k, n);
                select k, joined(k), tally(*), tally(distinct k, n) from t group by k order by k;
                select k, tally(distinct n) over () from t order by k""")).containsExactly("a\taa\t2\t1", "b\tb\t1\t1", "a\t2", "a\t2", "b\t2");
    }

    @Test
    void faultsAreNamedAndWriteNothing() {
        create("temporary function trailer", "Trailer");
        create("temporary function needy", "Needy");
        sql.run("create table t as select 1 n, 'a' s");
        sql.refuses("insert into t select trailer(s) from t", "close()", "`trailer` gives rows there");
        sql.refuses("insert into t select needy(n), s from t", "acme.Functions$Library", "Add the jar");
        assertThat(sql.run("select count(*) from t")).containsExactly("1");
        sql.refuses("create function f as 'a.B' using jar 'none.jar'", "none.jar does not exist");
        sql.refuses("create function f as 'a.B' using file 'x'", "USING FILE");
        sql.refuses("create temporary function d.f as 'a.B'", "no database");
        try (Console other = new Console(folder)) {
            other.refuses("select needy(1)", "There is no function `needy`");
        }
    }

    @Test
    void eachFunctionRunsTheClassInItsOwnJar() throws IOException {
        Path old = PluginJar.ofVersion(folder.resolve("old.jar"), 1);
        Path next = PluginJar.ofVersion(folder.resolve("next.jar"), 2);
        sql.run("create function a as 'Version' using jar '" + old + "'; create function b as 'Version' using jar '"
                + next + "'");
        assertThat(sql.run("select a(), b()")).containsExactly("1\t2");
        PluginJar.ofVersion(next, 3);
        assertThat(sql.run("select a(), b()")).containsExactly("1\t3");
        Files.delete(next);
        sql.refuses("select b()", "next.jar does not exist");
        assertThat(sql.run("drop function b; select a()")).containsExactly("1");
    }

    @Test
    void readOnlySessionLoadsNoJarThatTheCatalogNames() {
        create("function loud", "Shout");
        sql.run(
                "create function sly as 'org.apache.hadoop.hive.ql.udf.generic.GenericUDFReflect'; create view v as select loud('a') s");
        try (Console served = new Console(folder, null, SessionOptions.readOnly(64 << 20))) {
            served.refuses("create temporary function f as 'a.B'", "read-only");
            served.refuses("drop function loud", "read-only");
            served.refuses("select * from v", "default.loud", "`jars`");
            served.refuses("select sly('java.lang.Math', 'abs', 1)", "default.sly", "`jars`");
        }
    }
}
