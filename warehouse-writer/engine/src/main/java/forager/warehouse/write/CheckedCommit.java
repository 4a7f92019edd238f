package forager.warehouse.write;

import forager.core.ForagerException;
import forager.core.commit.CommitMetadata;
import forager.core.commit.DataFile;
import forager.core.commit.PartitionPlan;
import forager.core.commit.PendingCommit;
import forager.core.commit.TableSnapshot;
import forager.core.table.Location;
import forager.core.table.Partition;
import forager.core.table.Table;
import forager.core.table.WriteMode;
import forager.warehouse.Upkeep;
import forager.warehouse.check.FileManifest;
import forager.warehouse.check.ManifestNotes;
import forager.warehouse.check.ManifestUpdate;
import forager.warehouse.check.PendingRows;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A write that has passed the row count, and needs only its commit. */
public final class CheckedCommit {
    private static final int MOST_LISTED_FOR_SIZE = 2000;

    private final WrittenFiles files;
    private final BatchWriter writer;
    private final PendingCommit pending;

    CheckedCommit(WrittenFiles files, PendingCommit pending) {
        this.files = files;
        this.pending = pending;
        writer = files.writer();
    }

    /** The table as it would be, for further checks. */
    public TableSnapshot preview() {
        return writer.commit.preview(pending);
    }

    /**
     * The size that all of the table's data files will have. Empty if some cannot be listed, which need not stop a write,
     * or if many partitions would be listed only for this.
     */
    public OptionalLong tableBytes() {
        try {
            TableSnapshot after = preview();
            Map<List<String>, List<DataFile>> listed = writer.base.listed();
            Set<List<String>> changed =
                    partitions().map(plan -> plan.partition().values()).collect(Collectors.toSet());
            List<Partition> all = after.partitions();
            if (all.size()
                            - listed.size()
                            - changed.stream()
                                    .filter(values -> !listed.containsKey(values))
                                    .count()
                    > MOST_LISTED_FOR_SIZE) {
                return OptionalLong.empty();
            }
            long bytes = 0;
            for (Partition partition : all) {
                List<DataFile> known = changed.contains(partition.values()) ? null : listed.get(partition.values());
                for (DataFile file : known != null ? known : after.files(partition)) {
                    bytes += file.size();
                }
            }
            return OptionalLong.of(bytes);
        } catch (ForagerException e) {
            return OptionalLong.empty();
        }
    }

    /** The write's part of the table before and after, for further checks. */
    public PendingRows rows() {
        return new PendingRows(
                writer.spec,
                writer.base,
                writer.scanner,
                pending,
                preview(),
                writer.matcher.deleted(),
                files.keepsVersions(),
                partition -> writer.spec.upkeep().expires(partition.values()));
    }

    /** Where the files with new rows will be. */
    public List<Location> newFiles() {
        return pending.plan().newFiles().stream()
                .filter(file -> !file.isCompaction())
                .map(PartitionPlan.NewFile::location)
                .toList();
    }

    /** The expired partitions that the commit removes. */
    public List<Partition> expired() {
        return files.upkeep().expired();
    }

    boolean compacts() {
        return !files.upkeep().compactions().isEmpty();
    }

    /** What the user should know. */
    public List<String> notices() {
        Stream<String> kept = partitions()
                .filter(plan -> plan.dropped() && !plan.kept().isEmpty())
                .map(plan -> "The files in " + plan.partition().location()
                        + " were kept, since the dropped partition lies outside the table's folder.");
        return Stream.of(
                        kept,
                        writer
                                .base
                                .describeExpired(files.upkeep().expired())
                                .map(what -> "Removed " + what + ".")
                                .stream(),
                        files.upkeep().notices().stream())
                .flatMap(notices -> notices)
                .toList();
    }

    /** The metadata that makes a cursor's manifest follow this commit. */
    public CommitMetadata tracking(FileManifest manifest) {
        return new ManifestUpdate(manifest, pending, this::preview, writer.matcher.seenKeys())
                .notes(!replaces() && writer.matcher.deleted() == 0);
    }

    /** For a commit that writes the stored rows anew: see {@link ManifestNotes#acrossRewrite}. */
    public CommitMetadata keepingManifests(boolean whole) {
        return ManifestNotes.acrossRewrite(writer.base, pending, whole);
    }

    /** For a commit that moves stored rows: see {@link ManifestNotes#acrossMove}. */
    CommitMetadata movingManifests() {
        return ManifestNotes.acrossMove(writer.base, pending, preview());
    }

    /** Makes the rows visible, together with the metadata. */
    public WriteResult commit(CommitMetadata metadata) {
        Table table = writer.spec.table();
        List<Partition> replaced = partitions()
                .filter(plan -> replaces()
                        && plan.added().stream().allMatch(file -> file.old().isEmpty()))
                .map(PartitionPlan::partition)
                .toList();
        writer.commit.commit(
                pending,
                ManifestNotes.waive(writer.base.metadata(), table, replaced)
                        .and(
                                writer.spec.upkeep().compacts() == Upkeep.Compacts.ALL
                                        ? ManifestNotes.acrossCompaction(writer.base, pending)
                                        : CommitMetadata.NONE)
                        .and(files.ownership().after(pending))
                        .and(files.upkeep().notes())
                        .and(
                                pending.plan().replacesAll()
                                        ? writer.base.metadata().forgetMessages()
                                        : CommitMetadata.NONE)
                        .and(metadata));
        long unchanged = writer.matcher.unchanged.count();
        long expired = writer.sink.rowsExpired();
        return new WriteResult(
                writer.rowsRead(),
                writer.sink.rejects.count(),
                unchanged,
                writer.rowsRead() - writer.sink.rejects.count() - expired - unchanged,
                writer.matcher.outdated.count() - writer.matcher.deleted(),
                writer.matcher.deleted(),
                (int) partitions()
                        .filter(plan -> !plan.dropped() && table.isPartitioned())
                        .count(),
                (int) partitions().filter(PartitionPlan::dropped).count(),
                pending.written().size(),
                pending.written().values().stream()
                        .mapToLong(PendingCommit.WrittenFile::size)
                        .sum(),
                files.rechecked(),
                expired,
                files.upkeep().compactions().keySet().stream()
                        .mapToInt(compaction -> compaction.files().size())
                        .sum());
    }

    private Stream<PartitionPlan> partitions() {
        return pending.plan().partitions().stream();
    }

    private boolean replaces() {
        return writer.spec.mode() == WriteMode.REPLACE || writer.spec.mode() == WriteMode.REPLACE_PARTITIONS;
    }
}
