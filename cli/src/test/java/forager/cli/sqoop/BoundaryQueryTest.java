package forager.cli.sqoop;

import static org.assertj.core.api.Assertions.assertThat;

import forager.cli.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BoundaryQueryTest extends WithSqoop {
    @BeforeEach
    void makeRows() {
        db.execute(
                "CREATE TABLE b (id INT, `order` INT, day DATE, PRIMARY KEY (id, day))",
                "INSERT INTO b VALUES (1, 40, '2020-01-01'), (2, NULL, '2020-01-02'), (3, 20, '2020-01-03'), (4, 10, '2020-01-04')");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            SELECT 3, 4                               | --split-by id                     | 3 4
            SELECT 3, 3;                              | -m 1                              | 3
            SELECT NULL, 2                            | --split-by id                     | 1 2
            SELECT 2, 4 -- the rest                   | --where 'id = 1 OR id = 4'        | 4
            SELECT 10, 20                             | --split-by order                  | 3 4
            SELECT 0, 0                               | --split-by 'id % 2'               | 2 4
            SELECT MIN(day) + INTERVAL 2 DAY, MAX(day) FROM b | --split-by day            | 3 4
            SELECT MIN(id), MAX(id) FROM b WHERE id > 9 | --split-by id                   | ~~
            """)
    void onlyTheRowsWithinTheBoundsAreImported(String query, String flags, String ids) throws IOException {
        sqoop("import --table b --columns id --target-dir DIR/out --boundary-query '" + query + "' " + flags)
                .succeeded();
        assertThat(String.join(" ", lines("out"))).isEqualTo(ids);
    }

    @Test
    void aQueryGetsThemAsItsConditions() throws IOException {
        String line = "import --target-dir DIR/out --boundary-query 'SELECT 20, 40' --query 'SELECT x.id FROM b x";
        sqoop(line + "' --split-by x.id").failedWith(2, "needs $CONDITIONS");
        sqoop(line + " WHERE $CONDITIONS'").failedWith(2, "needs --split-by");
        sqoop(line + " WHERE $CONDITIONS' --split-by x.order").succeeded();
        assertThat(lines("out")).containsExactly("1", "3");
    }

    @Test
    void aSavedJobAndAPrintedPipelineAskForThemAtEachRun() throws IOException {
        String line =
                "import --table b --columns id --boundary-query 'SELECT MAX(id), MAX(id) FROM b' --append --target-dir DIR/out";
        sqoop("job --create last -- " + line).succeeded();
        Path printed = Files.writeString(
                folder.resolve("job.yaml"),
                sqoop(line + " --split-by id --to-yaml").succeeded().out());
        String password = db.login().password().reveal();

        db.execute("INSERT INTO b VALUES (5, 0, '2020-01-05')");
        job("--exec last -- --password '" + password + "'").succeeded();
        db.execute("INSERT INTO b VALUES (6, 0, '2020-01-06')");
        Outcome.of(Map.of("MYSQL_PASSWORD", password), "run", printed).succeeded();

        assertThat(lines("out")).containsExactly("5", "6");
    }
}
