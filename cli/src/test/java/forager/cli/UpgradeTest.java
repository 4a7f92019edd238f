package forager.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import forager.testing.Project;
import forager.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Goes on with a warehouse into which release 0.1.0 loaded three days. {@code scripts/record-upgrade} made it. */
class UpgradeTest {
    private static final Path FIXTURES = Project.path("cli/src/test/resources/forager/cli/upgrade");
    private static final int RECORDED_DAYS = 3;

    /** What each entry of shop.yaml writes for one day. The merge also updates a row. */
    private static final List<Long> ONE_DAY = List.of(5001L, 5000L, 10L, 10L, 10L, 1L);

    private final TestDatabase db = TestDatabase.create();
    private Path home;

    @BeforeEach
    void restore(@TempDir Path folder) throws IOException, SQLException {
        home = folder.toRealPath();
        RecordedWarehouse.unpack(FIXTURES.resolve("0.1.0.zip"), home, db);
        db.execute(statements("tables.sql").toArray(String[]::new));
        for (int day = 1; day <= RECORDED_DAYS; day++) {
            changeSource(day);
        }
    }

    @AfterEach
    void dropDatabase() {
        db.close();
    }

    @Test
    void itOpensWholeAndRunsWithNoChangesAddNothing() throws IOException {
        assertHolds(RECORDED_DAYS);
        JsonNode history = json(forager("history", "--json", "--limit", 100));
        assertThat(history.findValuesAsText("status")).hasSize(21).allMatch("succeeded"::equalsIgnoreCase);
        assertThat(forager("sqoop", "job", "--list").out()).contains("nightly");
        assertThat(forager("sqoop", "job", "--show", "nightly").out()).contains("incremental.last.value = 10010");

        // The last date once more, which writes its partition anew.
        run(3);
        assertHolds(RECORDED_DAYS);
        assertThat(counts(run(4), "rows-written")).hasSize(6).containsOnly(0L);
        assertHolds(RECORDED_DAYS);
    }

    @Test
    void theNextRunsAddOnlyTheNewRows() throws IOException {
        for (int day = 4; day <= 5; day++) {
            changeSource(day);
            Files.writeString(home.resolve("in/" + day + ".csv"), "day,visits\n" + day + ",10\n");

            JsonNode report = run(day);

            assertThat(counts(report, "rows-written")).isEqualTo(ONE_DAY);
            assertHolds(day);
            // The release did not save what a merge was, so its first run may compare every row.
            List<Long> read = counts(report, "rows-read");
            for (int entry = day == 4 ? 1 : 0; entry < read.size(); entry++) {
                long rowsInSource = ONE_DAY.get(entry) * day - (entry == 0 ? day : 0);
                assertThat(read.get(entry)).as("entry %d on day %d", entry, day).isLessThan(rowsInSource);
            }
        }
        forager("verify", home.resolve("shop.yaml"), "--table", "orders");
    }

    @Test
    void rowsThatAreDroppedBeforeTheFirstRunStayAway() throws IOException {
        forager("sql", "-e", "ALTER TABLE clicks DROP PARTITION (dt < '2025-01-03') PURGE");
        changeSource(4);
        for (int day = 4; day <= 5; day++) {
            forager("run", home.resolve("shop.yaml"), "--date", "2025-01-0" + day, "--table", "clicks");
        }
        assertThat(forager("sql", "--format", "tsv", "--no-header", "-e", "SELECT min(id), count(*) FROM clicks")
                        .out())
                .isEqualTo("10001\t10000\n");
    }

    private void assertHolds(int days) throws IOException {
        List<String> expected = new ArrayList<>(
                rows("SELECT region, status, count(*), sum(id), max(updated_at) FROM orders GROUP BY region, status"));
        IntStream.rangeClosed(1, days).forEach(day -> {
            expected.add("2025-01-0" + day + "\t5000\t" + (5000 * day - 4999) + "\t" + 5000 * day);
            expected.add(day + "\t10");
        });
        expected.addAll(rows("SELECT 'logins', id, name FROM logins"));
        expected.addAll(rows("SELECT 'shouts', id, upper(name) FROM logins"));
        expected.addAll(rows("SELECT 'sqooped', id, name FROM logins"));
        assertThat(forager("sql", "--format", "tsv", "--no-header", "-e", """
                SELECT region, status, count(*), sum(id), max(updated_at) FROM orders GROUP BY region, status;
                SELECT dt, count(*), min(id), max(id) FROM clicks GROUP BY dt;
                SELECT * FROM visits;
                SELECT 'logins', id, name FROM logins;
                SELECT 'shouts', id, name FROM shouts;
                SELECT 'sqooped', id, name FROM sqooped""")
                        .out()
                        .lines())
                .containsExactlyInAnyOrderElementsOf(expected);

        List<String> lines = new ArrayList<>();
        try (Stream<Path> files = Files.list(home.resolve("out/logins"))) {
            for (Path file : files.toList()) {
                lines.addAll(Files.readAllLines(file));
            }
        }
        assertThat(lines)
                .containsExactlyInAnyOrderElementsOf(rows("SELECT CONCAT(id, ',', name, ',', at, '.0') FROM logins"));
    }

    private void changeSource(int day) throws IOException {
        db.execute(Stream.concat(Stream.of("SET @day = " + day), statements("day.sql"))
                .toArray(String[]::new));
    }

    private static Stream<String> statements(String file) throws IOException {
        return Files.readAllLines(FIXTURES.resolve(file)).stream().filter(line -> !line.startsWith("--"));
    }

    /** Runs the saved job and the pipeline, and returns the pipeline's report. */
    private JsonNode run(int day) throws IOException {
        forager("sqoop", "job", "--exec", "nightly");
        return json(forager("run", home.resolve("shop.yaml"), "--date", "2025-01-0" + day, "--json"));
    }

    private static List<Long> counts(JsonNode report, String name) {
        return report.get("tables").findValues(name).stream()
                .map(JsonNode::asLong)
                .toList();
    }

    private static JsonNode json(Outcome outcome) throws IOException {
        return new ObjectMapper().readTree(outcome.out());
    }

    private List<String> rows(String query) {
        return db.rows(query).stream()
                .map(row -> row.stream().collect(joining("\t")))
                .toList();
    }

    private Outcome forager(Object... arguments) {
        Map<String, String> env = Map.of(
                "MYSQL_URL", db.login().url(),
                "MYSQL_USER", db.login().user(),
                "MYSQL_PASSWORD", db.login().password().reveal(),
                "FORAGER_WAREHOUSE", home.resolve("warehouse").toString());
        return Outcome.of(env, arguments).succeeded();
    }
}
