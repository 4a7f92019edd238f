package forager.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import forager.config.Pipeline;
import forager.core.ForagerException;
import forager.core.table.Location;
import forager.pipelines.AfterReport;
import forager.pipelines.ExportReport;
import forager.pipelines.RunReport;
import forager.pipelines.TableReport;
import forager.warehouse.load.LoadResult;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The closing report of a run, for people or as JSON. */
public final class RunSummary {
    private RunSummary() {}

    public static void show(RunReport report, Terminal terminal) {
        if (!report.tables().isEmpty() || !report.exports().isEmpty()) {
            showTables(report, terminal);
        }
        AfterReport after = report.after();
        if (after != null) {
            terminal.show("After the tables, " + Words.count(after.statements(), "statement") + " wrote "
                    + Words.count(after.rowsWritten(), "row") + " in " + Words.time(after.duration()) + "."
                    + (after.failure() == null ? "" : " The rest did not succeed."));
        }
    }

    private static void showTables(RunReport report, Terminal terminal) {
        TextTable table = new TextTable(2, 3, 4, 5, 6, 7)
                .row("TABLE", "MODE", "READ", "WRITTEN", "PARTITIONS", "FILES", "SIZE", "TIME");
        List<String> remarks = new ArrayList<>();
        long written = 0;
        int failed = 0;
        for (TableReport load : report.tables()) {
            LoadResult result = load.result();
            if (result == null) {
                table.row(load.target(), load.mode().toString(), "failed");
                failed++;
                continue;
            }
            written += result.written();
            table.row(
                    load.target(),
                    load.mode().toString(),
                    Words.number(result.read()),
                    Words.number(result.written()),
                    Words.number(result.partitions()),
                    Words.number(result.files()),
                    Words.bytes(result.bytes()),
                    Words.time(load.duration()));
            String remark = remark(load, result);
            if (!remark.isEmpty()) {
                remarks.add(load.target() + ": " + remark + ".");
            }
        }
        for (ExportReport export : report.exports()) {
            if (export.failure() != null) {
                table.row(export.target(), export.mode().toString(), export.attempts() == 0 ? "skipped" : "failed");
                failed++;
                continue;
            }
            written += export.written();
            table.row(
                    export.target(),
                    export.mode().toString(),
                    Words.number(export.read()),
                    Words.number(export.written()),
                    "",
                    "",
                    "",
                    Words.time(export.duration()));
            List<String> parts = new ArrayList<>();
            add(parts, export.deleted(), "old row", "removed");
            add(parts, export.rejected(), "bad row", "set aside in " + export.rejectFile());
            if (!parts.isEmpty()) {
                remarks.add(export.target() + ": " + String.join(", ", parts) + ".");
            }
        }
        int targets = report.tables().size() + report.exports().size();
        // Where every table failed, the errors have said it all.
        if (failed > 0 && failed == targets) {
            return;
        }
        table.lines().forEach(terminal::show);
        remarks.forEach(terminal::show);
        terminal.show("Wrote " + Words.count(written, "row") + " to "
                + Words.count(targets - failed, "table") + " in " + Words.time(report.duration()) + "."
                + (failed == 0 ? "" : " " + Words.count(failed, "table") + " failed."));
    }

    private static String remark(TableReport load, LoadResult result) {
        List<String> parts = new ArrayList<>();
        add(parts, result.updated(), "row", "updated");
        add(parts, result.unchanged(), "row", "already there");
        add(parts, result.deleted(), "row", "deleted");
        add(parts, result.partitionsDropped(), "partition", "dropped");
        add(parts, load.zeroDates(), "zero date", "stored as NULL");
        add(parts, result.rejected(), "bad row", "set aside in " + load.rejectFile());
        return String.join(", ", parts);
    }

    private static void add(List<String> parts, long count, String noun, String outcome) {
        if (count > 0) {
            parts.add(Words.count(count, noun) + " " + outcome);
        }
    }

    static void write(RunReport report, JsonGenerator json) throws IOException {
        json.writeStartObject();
        json.writeStringField("id", report.id());
        json.writeStringField("pipeline", report.pipeline());
        json.writeStringField("run-date", report.runDate().toString());
        json.writeStringField("status", report.exitCode() == 0 ? "succeeded" : "failed");
        json.writeNumberField("exit-code", report.exitCode());
        json.writeNumberField("millis", report.duration().toMillis());
        json.writeArrayFieldStart("tables");
        for (TableReport table : report.tables()) {
            write(table, json);
        }
        json.writeEndArray();
        AfterReport after = report.after();
        if (after != null) {
            ForagerException failure = after.failure();
            json.writeObjectFieldStart("after");
            json.writeStringField("status", failure == null ? "succeeded" : "failed");
            json.writeNumberField("millis", after.duration().toMillis());
            JsonOutput.writeCounts(json, after.counts());
            json.writeStringField("error", failure == null ? null : failure.getMessage());
            json.writeEndObject();
        }
        json.writeArrayFieldStart("exports");
        for (ExportReport export : report.exports()) {
            write(export, json);
        }
        json.writeEndArray();
        json.writeEndObject();
    }

    private static void write(TableReport table, JsonGenerator json) throws IOException {

        json.writeStartObject();
        json.writeStringField("table", table.target());
        json.writeStringField("source", table.source());
        json.writeStringField("mode", table.mode().toString());

        json.writeStringField("consistency", table.consistency());
        json.writeNumberField("attempts", table.attempts());
        json.writeNumberField("millis", table.duration().toMillis());
        writeOutcome(json, table.counts(), table.rejectFile(), table.notices(), table.failure());
    }

    private static void write(ExportReport export, JsonGenerator json) throws IOException {
        json.writeStartObject();
        json.writeStringField("table", export.target());
        json.writeStringField("source", export.source());
        json.writeStringField("mode", export.mode().toString());
        json.writeNumberField("attempts", export.attempts());
        json.writeNumberField("millis", export.duration().toMillis());
        writeOutcome(json, export.counts(), export.rejectFile(), export.notices(), export.failure());
    }

    private static void writeOutcome(
            JsonGenerator json,
            Map<String, Long> counts,
            @Nullable Location rejectFile,
            List<String> notices,
            @Nullable ForagerException failure)
            throws IOException {
        json.writeStringField("status", failure == null ? "succeeded" : "failed");
        JsonOutput.writeCounts(json, counts);
        json.writeStringField("reject-file", Objects.toString(rejectFile, null));
        json.writeFieldName("notices");
        json.writeArray(notices.toArray(String[]::new), 0, notices.size());
        json.writeStringField("error", failure == null ? null : failure.getMessage());
        json.writeEndObject();
    }

    /** For a run that ended before it had a report. */
    static void write(ForagerException failure, JsonGenerator json) throws IOException {
        write(null, failure, json);
    }

    /** The pipeline is null if it could not be read. */
    static void write(@Nullable Pipeline pipeline, ForagerException failure, JsonGenerator json) throws IOException {
        json.writeStartObject();
        if (pipeline != null) {
            json.writeStringField("pipeline", pipeline.name());
            json.writeStringField("run-date", pipeline.runDate().toString());
        }
        json.writeStringField("status", "failed");
        json.writeNumberField("exit-code", failure.kind().exitCode());
        json.writeStringField("error", failure.getMessage());
        json.writeArrayFieldStart("tables");
        json.writeEndArray();
        json.writeArrayFieldStart("exports");
        json.writeEndArray();
        json.writeEndObject();
    }
}
