package forager.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import forager.catalog.state.StateStore;
import forager.catalog.state.StateStores;
import forager.catalog.state.TableRun;
import forager.pipelines.report.CaptureReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the server makes of the lines that a follower in another process keeps adding to. */
class LagTest {
    @TempDir
    Path folder;

    static TableRun line(
            String id,
            String table,
            int startedAgo,
            int finishedAgo,
            long rows,
            long lagMillis,
            @Nullable String error) {
        Instant now = Instant.now();
        return new TableRun(
                id,
                "cdc",
                table,
                LocalDate.EPOCH,
                now.minusSeconds(startedAgo),
                now.minusSeconds(finishedAgo),
                error == null ? TableRun.Status.SUCCEEDED : TableRun.Status.FAILED,
                Map.of("rows-written", rows, "inserts", rows, CaptureReport.LAG, lagMillis),
                error,
                id.startsWith("side"),
                List.of(),
                null,
                null);
    }

    static Served serveFollowed(Path folder) throws IOException {
        Files.writeString(folder.resolve("cdc.yaml"), """
    follow: 5s
    source: {url: "jdbc:mysql://127.0.0.1:%d/unused"}
    warehouse: {path: w}
    tables: [{match: "*", capture: binlog}]
    """.formatted(Served.closedPort()));
        return new Served(folder, null, null, Map.of(), false, false);
    }

    @Test
    void aTableThatIsBehindOrSilentIsLaggingAndOneSetAsideStaysFailed() throws IOException {
        try (Served served = serveFollowed(folder);
                StateStore store = StateStores.open(Served.warehouse(folder))) {
            store.record(List.of(
                    line("side-1", "ods.aside", 500, 500, 0, 0, "No key."),
                    line("f-1", "ods.fresh", 400, 0, 3, 1500, null),
                    line("f-2", "ods.behind", 400, 0, 0, 90_000, null),
                    line("f-3", "ods.silent", 400, 300, 0, 0, null)));
            JsonNode attention = Served.json(served.request("/api/pipelines")).at("/0/attention");
            assertThat(attention.findValuesAsText("kind")).containsExactly("failed", "lagging", "lagging");
            assertThat(attention.findValuesAsText("table")).containsExactly("ods.aside", "ods.behind", "ods.silent");
            assertThat(Served.send(served.request("/metrics")).body())
                    .contains(
                            "forager_lag_seconds{pipeline=\"cdc\",table=\"ods.fresh\"} 1.500\n",
                            "forager_lag_seconds{pipeline=\"cdc\",table=\"ods.behind\"} 90.000\n")
                    .containsPattern("forager_lag_seconds\\S+silent\"} 3\\d\\d\\.");

            store.record(List.of(
                    line("f-1", "ods.fresh", 400, 0, 8, 0, null), line("f-2", "ods.behind", 400, 0, 0, 0, null)));
            assertThat(Served.json(served.request("/api/pipelines"))
                            .at("/0/attention")
                            .findValuesAsText("table"))
                    .containsExactly("ods.aside", "ods.silent");
            assertThat(Served.send(served.request("/metrics")).body())
                    .contains(
                            "forager_rows_written_total{pipeline=\"cdc\",table=\"ods.fresh\"} 8\n",
                            "forager_inserts_total{pipeline=\"cdc\",table=\"ods.fresh\"} 8\n",
                            "forager_deletes_total{pipeline=\"cdc\",table=\"ods.fresh\"} 0\n",
                            "forager_runs_total{pipeline=\"cdc\",table=\"ods.fresh\"} 1\n");
        }
    }

    @Test
    void aFollowersLineOutlivesARunThatBeganLater() throws IOException {
        try (Served served = serveFollowed(folder);
                StateStore store = StateStores.open(Served.warehouse(folder))) {
            store.record(List.of(
                    line("f-1", "ods.fine", 400, 0, 0, 0, null),
                    line("f-2", "ods.down", 400, 0, 0, 0, "Lost."),
                    line("f-3", "ods.quiet", 400, 0, 0, 0, null),
                    line("once-1", "ods.fine", 300, 300, 0, 0, "Busy."),
                    line("once-2", "ods.down", 300, 300, 0, 0, null),
                    line("once-3", "ods.quiet", 300, 300, 0, 0, null)));
            assertThat(Served.json(served.request("/api/pipelines"))
                            .at("/0/attention")
                            .findValuesAsText("reason"))
                    .containsExactly("Lost.");
            assertThat(Served.json(served.request("/api/tables/ods.fine"))
                            .at("/runs/0/id")
                            .asText())
                    .isEqualTo("f-1");
        }
    }
}
