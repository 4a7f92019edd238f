package forager.warehouse.write;

import forager.core.ForagerException;
import forager.core.UnreadableFile;
import forager.core.batch.BadRowLimit;
import forager.core.commit.DataFile;
import forager.core.commit.FilePlan;
import forager.core.commit.RowChanges;
import forager.core.commit.TableSnapshot;
import forager.core.table.Partition;
import forager.core.table.Table;
import forager.core.table.WriteMode;
import forager.core.type.Column;
import forager.formats.FileFormats;
import forager.formats.LiveRows;
import forager.warehouse.BaseSnapshot;
import forager.warehouse.check.FileManifest;
import forager.warehouse.check.Ownership;
import forager.warehouse.match.Findings;
import forager.warehouse.match.KeyRanges;
import forager.warehouse.match.Repeats;
import forager.warehouse.match.RowEquality;
import forager.warehouse.match.RowVersions;
import forager.warehouse.match.Segment;
import forager.warehouse.match.SourceKeys;
import forager.warehouse.staging.StagingSink;
import forager.warehouse.upkeep.LosslessCheck;
import forager.warehouse.upkeep.UpkeepPlan;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.LocalDateTime;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A write whose rows are all in. They may be matched with the stored ones, and are then written. */
public final class StagedRows {
    private final BatchWriter writer;
    private final Table table;
    private final BaseSnapshot base;
    private final @Nullable SourceKeys sourceKeys;
    private final @Nullable StagingSink rechecked;

    /** The stored files that a merge has gone through; empty until then. */
    private Optional<List<DataFile>> matched = Optional.empty();

    private @Nullable RowVersions versions;

    StagedRows(BatchWriter writer, @Nullable SourceKeys sourceKeys, @Nullable StagingSink rechecked) {
        this.writer = writer;
        this.sourceKeys = sourceKeys;
        this.rechecked = rechecked;
        table = writer.spec.table();
        base = writer.base;
        if (writer.changes != null) {
            matched = Optional.of(writer.changes.files());
            versions = writer.changes.versions();
        }
    }

    /** Bad rows included. */
    public long rowsRead() {
        return writer.rowsRead();
    }

    public long rowsRejected() {
        return writer.sink.rejects.count();
    }

    /** Those that are left out, since their partitions are too old to keep. */
    public long rowsExpired() {
        return writer.sink.rowsExpired();
    }

    /** False if other processes have written the new files, which then cannot take in old rows. */
    public boolean areLocal() {
        return writer.sink.delivered.isEmpty();
    }

    /** Stops the write if too large a part of the rows was bad. */
    public void checkBadRows(BadRowLimit limit) {
        writer.sink.rejects.checkShare(limit, rowsRead());
    }

    /** For an append that has read rows again. */
    public Repeats repeats() {
        return new Repeats(writer.spec, writer.scanner, writer.sink, base, writer.matcher.unchanged);
    }

    /** Before {@link #match}: makes the merge end each row that it would remove, as of a time in UTC. */
    public void keepVersions(LocalDateTime now) {
        versions = new RowVersions(writer.spec, writer.scanner, writer.sink, now);
    }

    /**
     * For a merge: matches the rows with the stored ones. Without this call, {@link #write} does so exactly.
     *
     * @param manifest spares it the partitions that cannot hold one of the keys
     */
    public Findings match(RowEquality equality, @Nullable FileManifest manifest) {
        return readingStored(table, () -> {
            matched = Optional.of(candidates(manifest));
            return writer.matcher.findChanges(matched.get(), equality, sourceKeys, rechecked, versions);
        });
    }

    static <T> T readingStored(Table table, ForagerException.IoStep<T> work) {
        try {
            return work.run();
        } catch (UnreadableFile | NoSuchFileException e) {
            throw new ForagerException(
                    ForagerException.Kind.FAILED,
                    e.getMessage() + (e instanceof UnreadableFile ? "" : " is missing") + ". Put a good copy back, or "
                            + (table.hidesPartitions()
                                    ? "load the source's rows again with --full."
                                    : "delete it: the next run then loads the source's rows again."),
                    e);
        } catch (IOException e) {
            throw ForagerException.io("read " + table.label(), e);
        }
    }

    /** The stored files that a merge must open: all if it looks for deleted keys, and otherwise those whose bounds allow a match. */
    private List<DataFile> candidates(@Nullable FileManifest manifest) throws IOException {
        if (sourceKeys == null && areLocal() && manifest != null && manifest.knowsBounds()) {
            return base.filesOf(manifest.mayHold(incomingKeys()));
        }
        List<DataFile> files = base.filesOf(base.underStaticValues());
        return sourceKeys != null || !areLocal() || files.stream().allMatch(file -> file.details() == null)
                ? files
                : base.filesWhere(incomingKeys().filters());
    }

    private KeyRanges.OfKey incomingKeys() throws IOException {
        List<Segment> incoming = Stream.concat(Stream.of(writer.sink), Stream.ofNullable(rechecked))
                .flatMap(sink -> Segment.staged(sink).stream())
                .toList();
        return KeyRanges.of(writer.spec, writer.scanner, incoming);
    }

    /** In place of a match: the staged rows take the place of all rows of these files. */
    StagedRows inPlaceOf(List<DataFile> files) {
        matched = Optional.of(files);
        writer.matcher.outdateAll(files);
        return this;
    }

    /** In place of a match: deletes the rows at these positions among the live rows of stored files. */
    public StagedRows deleting(Map<DataFile, BitSet> rows) {
        matched = Optional.of(List.copyOf(rows.keySet()));
        writer.matcher.delete(rows);
        return this;
    }

    /** How many of the table's rows would be lost if these took their place. */
    public long rowsWithoutSuccessor(List<String> key, RowEquality equality) {
        return ForagerException.trying(
                "read " + table.label(),
                () -> writer.matcher.rowsWithoutSuccessor(
                        base.snapshot().orElseThrow().table(), base.filesOf(base.registered()), key, equality));
    }

    /** Whether a column has a value in any stored row that the write would keep, of any run date. */
    public boolean keepsValuesOf(String column) {
        return ForagerException.trying(
                "read " + table.label(),
                () -> writer.scanner.findsValue(
                        Segment.stored(base.storage(), table, base.keptFiles(), null),
                        Column.indexOf(table.columns(), column)));
    }

    /** Has the format plan the files, and writes them where no reader sees them. */
    public WrittenFiles write(Rewrite rewrite) {
        if (writer.spec.mode() == WriteMode.MERGE && matched.isEmpty()) {
            match(RowEquality.EXACT, null);
        }
        List<DataFile> merged = matched.orElse(List.of());
        try {
            if (versions != null) {
                versions.end(
                        Segment.stored(base.storage(), table, merged, null), writer.matcher.outdated, rewrite.erased());
            }
            LosslessCheck quick =
                    new LosslessCheck(writer.spec, writer.commit, writer.cancellation, /* readsAll= */ false);
            try {
                return write(rewrite, merged, quick);
            } catch (IOException | RuntimeException e) {
                writer.cancellation.check();
                if (!quick.hasPassedUnread()) {
                    throw e;
                }
                // A damaged or unfit file that was to be compacted must not stop the write. Find it, and leave it.
                return write(
                        rewrite,
                        merged,
                        new LosslessCheck(writer.spec, writer.commit, writer.cancellation, /* readsAll= */ true));
            }
        } catch (IOException e) {
            throw ForagerException.io("write the files of " + table.label(), e);
        }
    }

    private WrittenFiles write(Rewrite rewrite, List<DataFile> merged, LosslessCheck check) throws IOException {
        RowParts parts = new RowParts(writer);
        List<Partition> rewritten = rewrite.partitionsIn(base);
        UpkeepPlan upkeep = parts.upkeep(rewritten, check);
        FilePlan plan = writer.commit.plan(new RowChanges(
                base.underStaticValues(),
                writer.sink.targets.onlyPartition(),
                parts.counts(),
                merged.stream()
                        .filter(file -> !writer.matcher.outdatedIn(file).isEmpty())
                        .collect(Collectors.toMap(
                                file -> file,
                                writer.matcher::outdatedIn,
                                (first, second) -> first,
                                LinkedHashMap::new)),
                writer.matcher::rowsLeftIn,
                rewritten,
                upkeep.extension(),
                List.copyOf(upkeep.compactions().keySet()),
                upkeep.expired()));
        Ownership ownership = new Ownership(writer.spec, base, plan);
        ownership.refuseForeign();
        refuseEmptying(plan, merged);
        return new WrittenFiles(
                writer,
                plan,
                upkeep,
                parts.write(plan, upkeep, rewrite.erased()),
                ownership,
                rechecked == null ? 0 : rechecked.rows(),
                versions != null);
    }

    private void refuseEmptying(FilePlan plan, List<DataFile> merged) throws IOException {
        if (writer.spec.guards().allowEmpty() || writer.mayEmpty || rowsRead() > rowsRejected()) {
            return;
        }
        boolean emptied = writer.matcher.deleted() > 0 && merged.stream().allMatch(writer.matcher::empties);
        if (writer.spec.mode() == WriteMode.REPLACE) {
            Table before = base.snapshot().map(TableSnapshot::table).orElse(table);
            Stream<DataFile> replaced = plan.partitions().stream()
                    .filter(each -> base.isUnderStaticValues(each.partition()))
                    .flatMap(each -> each.before().stream());
            for (DataFile file : Stream.concat(replaced, plan.strays().stream()).toList()) {
                emptied = emptied || LiveRows.count(FileFormats.of(base.storage(), before, file.partition()), file) > 0;
            }
        }
        if (emptied) {
            throw ForagerException.invalid("The source gave no rows, which would empty " + table.label()
                    + ". If that is right, set `allow-empty: true`.");
        }
    }
}
