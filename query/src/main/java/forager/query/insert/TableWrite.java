package forager.query.insert;

import forager.catalog.TableChange;
import forager.catalog.state.Journal;
import forager.core.ForagerException;
import forager.core.Lists;
import forager.core.batch.BadRow;
import forager.core.batch.Batch;
import forager.core.batch.RowSink;
import forager.core.batch.Vector;
import forager.core.commit.CommitMetadata;
import forager.core.commit.DataFile;
import forager.core.commit.OutputOptions;
import forager.core.commit.TableCommit;
import forager.core.commit.WriteRequest;
import forager.core.table.Location;
import forager.core.table.Partition;
import forager.core.table.Table;
import forager.core.table.WriteMode;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.core.work.Budget;
import forager.formats.FileFormat;
import forager.query.context.Execution;
import forager.query.context.LockedTable;
import forager.query.context.PartitionSpec;
import forager.query.function.SessionClock;
import forager.query.select.Query;
import forager.query.select.ResultCursor;
import forager.warehouse.Resources;
import forager.warehouse.Upkeep;
import forager.warehouse.WriteSpec;
import forager.warehouse.hive.HiveFiles;
import forager.warehouse.hive.WorkFolders;
import forager.warehouse.hive.publish.CommitBase;
import forager.warehouse.hive.publish.TableUpdate;
import forager.warehouse.write.BatchWriter;
import forager.warehouse.write.CheckedCommit;
import forager.warehouse.write.Rewrite;
import forager.warehouse.write.WrittenFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Rows on their way into one table, within the limits that SET gives. Add them, write their files, then commit. */
public final class TableWrite implements AutoCloseable {
    private static final String MOST_PARTITIONS = "hive.exec.max.dynamic.partitions";
    private static final String MOST_PER_NODE = MOST_PARTITIONS + ".pernode";
    private static final String MOST_FILES = "hive.exec.max.created.files";
    private static final long MOST_MEMORY = 256L << 20;

    private final Execution run;
    private final LockedTable target;
    private final PartitionSpec spec;
    private final boolean overwrite;
    private final List<Column> input;
    private final BatchWriter writer;
    private final Batch pending;
    private String source = "the query";
    private long sourceRows;
    private long rows;

    /** @param given the columns of the rows, which include the partition columns that have no value in the spec */
    public TableWrite(Execution run, LockedTable target, PartitionSpec spec, List<Column> given, boolean overwrite) {
        this.run = run;
        this.target = target;
        this.spec = spec;
        this.overwrite = overwrite;
        Table table = spec.table();
        // A column that is left out may be one that the table is partitioned by, or requires.
        input = table.hidesPartitions()
                ? Stream.concat(given.stream(), Destination.open(spec).stream())
                        .distinct()
                        .toList()
                : given;

        WriteMode mode =
                !overwrite ? WriteMode.APPEND : spec.isComplete() ? WriteMode.REPLACE : WriteMode.REPLACE_PARTITIONS;
        writer = writer(
                run, target, new WriteRequest(table, mode, spec.rules(), OutputOptions.DEFAULT), input, Upkeep.USUAL);
        writer.refuseBadRows(this::refusal);
        pending = Batch.of(input);
    }

    static BatchWriter writer(
            Execution run, LockedTable target, WriteRequest request, List<Column> input, Upkeep upkeep) {
        Table table = request.table();
        if (target.keepsSnapshots()) {
            target.format().check(request);
        }
        Resources resources = resources(run);
        WriteSpec files = new WriteSpec(
                run.settings().appliedTo(table),
                input,
                request.partitionBy(),
                request.mode(),
                OutputCompression.of(run, table),
                List.of(),
                List.of(),
                WriteSpec.Guards.NO_BAD_ROWS,
                resources,
                request.output(),
                target.format().partitioning(),
                upkeep);
        TableCommit commit = target.lock().begin(request);
        try {
            return new BatchWriter(commit, files, Budget.alone(resources.parallelism()), run.cancellation());
        } catch (RuntimeException e) {
            commit.close();
            throw e;
        }
    }

    /** What a statement may use to write files. */
    public static Resources resources(Execution run) {
        long memory = Math.min(
                run.workspace().options().memory(),
                Math.min(MOST_MEMORY, Runtime.getRuntime().maxMemory() / 2));
        int threads = Math.min(8, Runtime.getRuntime().availableProcessors());
        return new Resources(threads, memory, run.workspace().scratch(), run.storage());
    }

    private ForagerException refusal(BadRow row) {
        return ForagerException.invalid(
                "`" + row.column() + "` is `" + row.value().replace("\r", "\\r").replace("\n", "\\n")
                        + "` in " + row.key() + " of " + row.source() + "; " + row.reason()
                        + (target.keepsSnapshots()
                                ? "."
                                : ". Change the value, or use a format or column type that can hold it."));
    }

    public void add(Query query) {
        List<Column> given = query.columns();
        SessionClock clock = new SessionClock(run.reads().zone());
        List<UnaryOperator<Vector>> stored = Lists.generate(
                given.size(),
                i -> given.get(i).type().holds(HiveType.INSTANT)
                        ? UnaryOperator.identity()
                        : clock.toUtc(input.get(i)));
        Batch nulls = Batch.of(input);
        try (ResultCursor result = run.start(query)) {
            for (Batch batch = result.next(); batch != null; batch = result.next()) {
                List<Vector> vectors = new ArrayList<>();
                for (int i = 0; i < input.size(); i++) {
                    vectors.add(
                            i < given.size()
                                    ? stored.get(i).apply(batch.vector(i))
                                    : padded(nulls.vector(i), batch.size()));
                }
                add(new Batch(vectors));
            }
        }
        flush();
    }

    /** The same, and gives the values of the partitions that the query fills or names. */
    Set<List<String>> addAndLocate(Query query) {
        Map<List<String>, Long> before = writer.rowsByPartition();
        add(query);
        Map<List<String>, Long> after = new HashMap<>(writer.rowsByPartition());
        after.entrySet().removeAll(before.entrySet());
        return spec.isComplete() ? Set.of(spec.complete(run, run.statement().tree())) : after.keySet();
    }

    private static Vector padded(Vector nulls, int rows) {
        while (nulls.size() < rows) {
            nulls.addNull();
        }
        return nulls;
    }

    void add(Location file, FileFormat.Reader reader) throws IOException {
        source = file.toString();
        sourceRows = 0;
        for (Batch batch = reader.next(); batch != null; batch = reader.next()) {
            add(batch);
        }
        flush();
    }

    /** The staging table groups each batch by file, so small batches would scatter it. */
    private void add(Batch batch) {
        if (pending.size() == 0 && fills(batch, 0.5)) {
            stage(batch);
            return;
        }
        pending.addRange(batch, 0, batch.size());
        if (fills(pending, 0.75)) {
            flush();
        }
    }

    private boolean fills(Batch batch, double share) {
        return batch.size() >= RowSink.BATCH_ROWS * share
                || batch.bytes() >= writer.sink().batchBytes() * share;
    }

    private void flush() {
        stage(pending);
        pending.clear();
    }

    private void stage(Batch batch) {
        int size = batch.size();
        if (size > 0) {
            writer.sink().accept(batch, new Origin(source, sourceRows));
        }
        rows += size;
        sourceRows += size;
        if (!spec.isComplete() && !target.keepsSnapshots()) {
            int partitions = writer.partitionsMet().size();
            // Hive's default of 100 is for one of many tasks, and here one process does the work of all.
            checkLimit(partitions, "dynamic partitions", MOST_PER_NODE, Integer.MAX_VALUE);
            checkLimit(partitions, "dynamic partitions", MOST_PARTITIONS, 1_000);
        }
    }

    private record Origin(String source, long before) implements RowSink.Origin {
        @Override
        public String key(int row) {
            return "row " + (before + row + 1);
        }
    }

    private void checkLimit(int count, String what, String setting, int otherwise) {
        int limit = run.settings().count(setting, otherwise);
        if (count > limit) {
            throw ForagerException.invalid(spec.table().label() + " would get at least " + count + " " + what + ", and "
                    + setting + " allows " + limit + ". Raise it with SET, or partition by something coarser.");
        }
    }

    LockedTable target() {
        return target;
    }

    /** Once all rows are in: refuses to write none, if a setting says so. */
    void checkPartitions() {
        if (rows == 0 && !spec.isComplete() && run.settings().flag("hive.error.on.empty.partition", false)) {
            throw ForagerException.invalid("The statement creates no partitions in " + target.name()
                    + ". To allow that, SET hive.error.on.empty.partition=false.");
        }
    }

    /** Makes the commit's checks beforehand, so that a multi-insert is refused before its first destination changes. */
    void checkFolders() {
        Table table = spec.table();
        CommitBase base = CommitBase.of(target.lock().table(), target.home().catalog());
        Map<List<String>, Partition> registered = new HashMap<>();
        base.partitions().forEach(partition -> registered.put(partition.values(), partition));
        List<List<String>> met =
                spec.isComplete() ? List.of(spec.complete(run, run.statement().tree())) : writer.partitionsMet();
        List<Partition> written = met.stream()
                .map(values -> registered.getOrDefault(values, Partition.in(table, values)))
                .toList();
        for (Partition partition : overwrite ? List.<Partition>of() : written) {
            boolean known = !table.isPartitioned() || registered.containsKey(partition.values());
            HiveFiles.checkAppendable(
                    table, partition, known, known ? List.of() : HiveFiles.list(run.storage(), table, partition));
        }
        List<TableUpdate.Folder> folders = written.stream().map(this::sketch).toList();
        run.guard(target)
                .check(
                        new TableUpdate(
                                new TableChange(table.name(), table, written, List.of()), folders, CommitMetadata.NONE),
                        base);
    }

    /** What the publish will do to a partition, but for the names of its new files. */
    private TableUpdate.Folder sketch(Partition partition) {
        Location folder = partition.location();
        List<DataFile> replaced = overwrite ? HiveFiles.list(run.storage(), spec.table(), partition) : List.of();
        Journal.Move any = new Journal.Move(folder.resolve(WorkFolders.PREFIX), folder.resolve("000000_0"));
        return new TableUpdate.Folder(
                folder, replaced.stream().map(DataFile::location).toList(), List.of(any), false);
    }

    /** Does all that can be done before the table changes. */
    public CheckedCommit writeFiles() {
        checkPartitions();
        WrittenFiles files = writer.finish().write(Rewrite.NONE);
        checkLimit(files.paths().size(), "new files", MOST_FILES, 100_000);
        return files.check(rows);
    }

    /** Returns the number of rows. The statement's reads must be closed, or it would wait for itself. */
    public long commit(CheckedCommit files) {
        Table table = spec.table();
        files.commit(
                target.signed(overwrite && !table.isPartitioned() ? target.forgetProgress() : CommitMetadata.NONE));
        if (rows == 0
                && !target.keepsSnapshots()
                && table.isPartitioned()
                && spec.isComplete()
                && target.partitions().stream().noneMatch(spec::covers)) {
            // As in Hive, a static partition comes to be even without rows.
            Partition empty =
                    Partition.in(table, spec.complete(run, run.statement().tree()));
            run.folders().create(empty.location());
            target.redefine(new TableChange(table.name(), table, List.of(empty), List.of()));
        }
        return rows;
    }

    @Override
    public void close() {
        writer.close();
    }
}
