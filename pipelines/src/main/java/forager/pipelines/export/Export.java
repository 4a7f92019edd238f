package forager.pipelines.export;

import forager.config.ExportJob;
import forager.core.ForagerException;
import forager.core.Login;
import forager.core.Suggestions;
import forager.core.batch.BadRow;
import forager.core.batch.Batch;
import forager.core.batch.RowSink;
import forager.core.export.ExportSession;
import forager.core.export.ExportTable;
import forager.core.export.ExportTransaction;
import forager.core.source.ScanRequest;
import forager.core.source.SourceScan;
import forager.core.source.SourceTable;
import forager.core.type.Column;
import forager.pipelines.report.ExportPreview;
import forager.pipelines.report.ExportReport;
import forager.pipelines.report.TableProgress.Phase;
import forager.pipelines.run.RunContext;
import forager.pipelines.run.Sources;
import forager.warehouse.Warehouse;
import forager.warehouse.staging.Rejects;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The steps of one export. Each returns the input of the next, and {@code Routes} joins them. All rows go through one
 * transaction, so they are read on one thread.
 */
public final class Export {
    private static final Logger LOG = LoggerFactory.getLogger(Export.class);

    /** So small that the server does not run out of rows while the next batch is read. */
    private static final long BATCH_BYTES = 128 << 10;

    private Export() {}

    /** Looks at both ends, and changes nothing. */
    public static Planned plan(ExportAttempt attempt) {
        ExportTable table = lookUp(attempt);
        return match(attempt, table, ExportFeed.find(attempt, table, attempt.run::warehouseToRead));
    }

    /** What a run would do. An input may be missing if an earlier step of the run can make it. */
    public static ExportPreview preview(RunContext run, ExportJob job, Optional<Warehouse> warehouse) {
        try (ExportAttempt attempt = new ExportAttempt(run, job, "plan", 1, () -> Duration.ZERO)) {
            ExportTable table = lookUp(attempt);
            ExportFeed feed;
            try {
                feed = ExportFeed.find(attempt, table, () -> warehouse);
            } catch (ForagerException e) {
                if (run.pipeline.tables().isEmpty() && run.pipeline.after().isEmpty()) {
                    throw e;
                }
                String notice = "Its input is checked once the run has made it. For now: " + e.getMessage();
                return new ExportPreview(
                        attempt.sourceName, job.label(), job.mode(), List.of(), List.of(), List.of(notice));
            }
            return match(attempt, table, feed).preview();
        } catch (ForagerException e) {
            throw new ForagerException(e.kind(), job.origin() + ": " + e.getMessage(), e);
        }
    }

    private static ExportTable lookUp(ExportAttempt attempt) {
        attempt.run.cancellation.check();
        Sources sources = attempt.run.sources;
        Login login = attempt.job.to().login();
        if ((login == null ? sources.ofPipeline() : sources.session(login.url())) instanceof ExportSession session) {
            return session.lookUp(attempt.job.to());
        }

        throw ForagerException.invalid("The connector for `" + attempt.job.scheme()
                + "` cannot write to tables. Give the export another `target`.");
    }

    /** Pairs each column of the input with one of the table. */
    private static Planned match(ExportAttempt attempt, ExportTable table, ExportFeed feed) {
        ExportJob job = attempt.job;
        SourceTable source = feed.source();
        List<Column> chosen =
                job.byPosition() ? feed.offered() : ExportFeed.select(source, job.columns(), feed.offered());
        List<String> names = job.byPosition() ? ExportFeed.filled(job, table) : Column.names(chosen);
        if (chosen.size() != names.size()) {
            throw ForagerException.invalid(
                    source.name() + " gives the " + chosen.size() + " columns " + Column.names(chosen) + ", but the "
                            + names.size() + " columns " + names + " of " + table.name() + " are to be filled.");
        }
        List<Column> own = table.columns();
        List<Column> columns = new ArrayList<>();
        for (String name : names) {
            if (!job.byPosition() && Column.indexOf(own, name) < 0) {
                throw ForagerException.invalid(
                        table.name() + " has no column `" + name + "`, which " + source.name() + " has."
                                + Suggestions.hint(name, Column.names(own))
                                + " List the ones to export in `columns`, or set `by-position: true`.");
            }
            columns.add(feed.readAs().apply(chosen.get(columns.size()), ExportFeed.columnOf(table.name(), own, name)));
        }
        attempt.sourceName = source.name();
        Map<String, String> recorded = feed.knowsZone() ? source.properties(columns) : Map.of();
        return new Planned(attempt, source, columns, table, names, table.prepare(job.spec(), columns, names, recorded));
    }

    /** @param names the column of the table that each of {@code columns} goes to */
    public record Planned(
            ExportAttempt attempt,
            SourceTable source,
            List<Column> columns,
            ExportTable table,
            List<String> names,
            ExportTransaction transaction) {
        ExportPreview preview() {
            List<String> pairs = new ArrayList<>();
            for (Column from : columns) {
                String to = names.get(pairs.size());
                pairs.add(from.name().equalsIgnoreCase(to) ? from.name() : from.name() + " -> " + to);
            }
            return new ExportPreview(
                    source.name(),
                    attempt.target(),
                    transaction.mode(),
                    pairs,
                    transaction.key(),
                    transaction.notices());
        }

        /** Writes all rows, in a transaction that stays open. */
        public Written write() {
            RunContext run = attempt.run;
            Rejects rejects = new Rejects(
                    run.storage,
                    attempt.job.checks().badRows().rows(),
                    attempt.rejectFile,
                    "change the " + table.product() + " column so that it can hold it");
            List<String> key = Column.names(columns).containsAll(source.key()) ? source.key() : List.of();
            // The source comes first: its snapshot could not start on a table that the transaction has written.
            try (rejects;
                    SourceScan scan =
                            source.open(new ScanRequest(columns, key, 1, null, ScanRequest.Extent.OPEN, Set.of()))) {
                attempt.atEnd(transaction::close);
                attempt.atEnd(run.onStop(() -> {
                    transaction.abort();
                    scan.close();
                }));
                attempt.rowsExpected = scan::estimatedRows;
                run.cancellation.check();
                attempt.phase = Phase.READING;
                attempt.outcome = "\nThe " + table.product() + " table is as it was.";
                transaction.begin(rejects::add);
                RowSink sink = new TransactionSink(attempt, transaction, rejects);
                scan.splits().forEach(split -> split.read(sink));
                transaction.flush();
                if (scan.countedRows() != attempt.rowsRead()) {
                    throw ForagerException.failed(source.name() + " has " + scan.countedRows() + " rows, but "
                            + attempt.rowsRead() + " were read.");
                }
                return new Written(this, rejects, scan.zeroDates());
            } catch (IOException e) {
                throw ForagerException.io("write the reject file " + attempt.rejectFile, e);
            }
        }
    }

    private record TransactionSink(ExportAttempt attempt, ExportTransaction transaction, Rejects rejects)
            implements RowSink {
        @Override
        public long batchBytes() {
            return BATCH_BYTES;
        }

        @Override
        public void accept(Batch batch, Origin origin) {
            attempt.run.cancellation.check();
            transaction.write(batch, origin);
            attempt.rowsRead.addAndGet(batch.size());
        }

        @Override
        public void reject(BadRow row) {
            attempt.rowsRead.incrementAndGet();
            rejects.add(row);
        }
    }

    public record Written(Planned export, Rejects rejects, long zeroDates) {
        /** The last step that can still be rolled back. */
        public Checked check() {
            ExportAttempt attempt = export.attempt();
            ExportTransaction transaction = export.transaction();
            attempt.phase = Phase.PUBLISHING;
            rejects.checkShare(attempt.job.checks().badRows(), attempt.rowsRead());
            if (transaction.deleted() > 0
                    && transaction.written() == 0
                    && !attempt.job.checks().allowEmpty()) {
                throw ForagerException.invalid(
                        "There are no rows to export, so " + export.table().name() + " would lose all of its "
                                + transaction.deleted() + ". If that is meant, set `allow-empty: true`.");
            }
            transaction.check();
            List<String> notices = new ArrayList<>(transaction.notices());
            if (zeroDates > 0) {
                notices.add(zeroDates + " zero dates were written as NULL.");
            }
            long unmatched = attempt.rowsRead() - rejects.count() - transaction.written();
            if (unmatched > 0) {
                notices.add(unmatched + " of the rows found none with their key, and `update` inserts none.");
            }
            attempt.run.cancellation.check();
            return new Checked(attempt, transaction, rejects.count(), notices);
        }
    }

    public record Checked(ExportAttempt attempt, ExportTransaction transaction, long rejected, List<String> notices) {
        public ExportReport commit() {
            attempt.committing = true;
            transaction.commit();
            LOG.info("{} is committed, with {} rows", attempt.target(), transaction.written());
            return new ExportReport(
                    attempt.sourceName,
                    attempt.target(),
                    transaction.mode(),
                    null,
                    attempt.rowsRead(),
                    transaction.written(),
                    transaction.deleted(),
                    rejected,
                    rejected > 0 ? attempt.rejectFile : null,
                    notices,
                    attempt.number,
                    attempt.elapsed.get());
        }
    }
}
