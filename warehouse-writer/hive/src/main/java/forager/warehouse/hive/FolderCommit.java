package forager.warehouse.hive;

import forager.catalog.TableChange;
import forager.catalog.state.Journal;
import forager.core.commit.CommitMetadata;
import forager.core.commit.DataFile;
import forager.core.commit.FilePlan;
import forager.core.commit.PartitionPlan;
import forager.core.commit.PendingCommit;
import forager.core.commit.RowChanges;
import forager.core.commit.TableCommit;
import forager.core.commit.TableSnapshot;
import forager.core.commit.WriteRequest;
import forager.core.table.Location;
import forager.core.table.Partition;
import forager.core.table.PartitionRule;
import forager.core.table.Table;
import forager.core.table.WriteMode;
import forager.warehouse.hive.publish.TableUpdate;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes new files into the table's work folder, and renames them into place. */
final class FolderCommit implements TableCommit {
    private final FolderFormat format;
    private final FolderLock lock;
    private final WriteRequest request;
    private final Table table;
    private final OutputPolicy policy;
    private final SuccessMarker marker;
    private final Optional<TableSnapshot> base;
    private final boolean repartitions;
    private final AtomicInteger filesStarted = new AtomicInteger();
    private @Nullable Location workFolder;

    FolderCommit(FolderFormat format, FolderLock lock, WriteRequest request) {
        this.format = format;
        this.lock = lock;
        this.request = request;
        table = request.table();
        policy = OutputPolicy.of(request);
        marker = new SuccessMarker(
                format.storage, request, policy, format.state().catalog());
        marker.refuseUsed();
        base = format.existing(lock.table(), table)
                .map(before ->
                        new FolderSnapshot(format, before, () -> lock.current().partitions(), () -> {}));
        repartitions =
                base.filter(before -> !before.table().isPartitionedLike(table)).isPresent();
    }

    @Override
    public Optional<TableSnapshot> base() {
        return base;
    }

    @Override
    public Map<Integer, List<DataFile>> compactable(Partition partition, boolean onRequest) {
        return new RemovableFiles(format, lock, request).compactable(partition, onRequest);
    }

    @Override
    public Map<Partition, String> obstacles(List<Partition> partitions) {
        return new RemovableFiles(format, lock, request).obstacles(partitions);
    }

    @Override
    public FilePlan plan(RowChanges changes) throws IOException {
        List<PartitionPlan> plans = new FilePlanner(format, request, policy, changes, this::partitionsBefore).plan();
        boolean replacesAll = repartitions
                || (request.mode() == WriteMode.REPLACE
                        && !policy.sharesFolder()
                        && request.partitionBy().stream().noneMatch(PartitionRule.Static.class::isInstance));
        List<DataFile> strays = replacesAll || base.isEmpty()
                ? StrayFiles.of(
                        format.storage,
                        table,
                        // An expired partition that had to be left as it is has no plan.
                        Stream.concat(plans.stream().map(PartitionPlan::partition), partitionsBefore().stream())
                                .toList())
                : List.of();
        if (!replacesAll) {
            strays.forEach(file -> StrayFiles.refuseInNewTable(table, file.location()));
        }
        return new FilePlan(plans, replacesAll ? strays : List.of(), replacesAll);
    }

    /** None if the table gets other partition columns. */
    private List<Partition> partitionsBefore() {
        return repartitions ? List.of() : base.map(TableSnapshot::partitions).orElse(List.of());
    }

    @Override
    public Location stagingPath(PartitionPlan.NewFile file, String extension) throws IOException {
        return workFolder().resolve("new-" + filesStarted.getAndIncrement() + extension);
    }

    @Override
    public synchronized Location workFolder() throws IOException {
        workFolder = workFolder != null ? workFolder : lock.newWorkFolder(table.location());
        return workFolder;
    }

    @Override
    public TableSnapshot preview(PendingCommit pending) {
        List<Partition> stored =
                table.isPartitioned() && !repartitions ? lock.asLastRead().partitions() : partitionsBefore();
        return new PreviewSnapshot(format.storage, table, stored, pending, lock.metadata());
    }

    @Override
    public void commit(PendingCommit pending, CommitMetadata metadata) {
        List<TableUpdate.Folder> folders = new ArrayList<>(leftovers(pending.plan()));
        List<Partition> written = new ArrayList<>();
        List<List<String>> dropped = new ArrayList<>();
        for (PartitionPlan plan : pending.plan().partitions()) {
            Location folder = plan.partition().location();
            folders.add(new TableUpdate.Folder(
                    folder,
                    plan.removed().stream().map(DataFile::location).toList(),
                    plan.added().stream()
                            .map(file -> new Journal.Move(pending.written(file).path(), file.location()))
                            .toList(),
                    plan.dropped() && table.location().contains(folder)));
            if (plan.dropped()) {
                dropped.add(plan.partition().values());
            } else if (table.isPartitioned()) {
                written.add(plan.partition());
            }
        }
        // Makes the table's own folder, should it have no partitions yet.
        folders.add(new TableUpdate.Folder(table.location(), List.of(), List.of(), false));
        lock.publish(new TableUpdate(
                new TableChange(table.name(), table, written, dropped),
                marker.around(folders, this),
                metadata.and(format.prepareCommit(table))));
    }

    /** Takes away the stray files, and the folders of an earlier layout. */
    private List<TableUpdate.Folder> leftovers(FilePlan plan) {
        Map<Location, List<Location>> byFolder = new LinkedHashMap<>();
        plan.strays()
                .forEach(file -> byFolder.computeIfAbsent(file.location().parent(), folder -> new ArrayList<>())
                        .add(file.location()));
        if (repartitions) {
            base.orElseThrow().partitions().stream()
                    .filter(partition -> table.location().contains(partition.location()))
                    .forEach(partition -> byFolder.putIfAbsent(partition.location(), List.of()));
        }
        return byFolder.entrySet().stream()
                .map(entry -> new TableUpdate.Folder(
                        entry.getKey(),
                        entry.getValue(),
                        List.of(),
                        !entry.getKey().equals(table.location())))
                .toList();
    }

    @Override
    public synchronized void close() {
        if (workFolder != null) {
            lock.release(workFolder);
        }
    }
}
