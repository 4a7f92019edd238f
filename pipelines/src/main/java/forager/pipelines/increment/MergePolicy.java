package forager.pipelines.increment;

import static java.util.Objects.requireNonNull;

import forager.core.ForagerException;
import forager.core.batch.BytesVector;
import forager.core.source.ScanRequest;
import forager.core.source.SourceScan;
import forager.core.source.Watermarks;
import forager.core.table.WriteMode;
import forager.core.transform.ValidityColumns;
import forager.pipelines.plan.JobShape;
import forager.pipelines.plan.Migration;
import forager.warehouse.check.FileManifest;
import forager.warehouse.match.Findings;
import forager.warehouse.match.RowEquality;
import forager.warehouse.write.BatchWriter;
import forager.warehouse.write.CheckedCommit;
import forager.warehouse.write.StagedRows;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A merge can always read everything again, and does so whenever its cursor may have missed something. */
class MergePolicy extends LoadPolicy {
    private static final String RECHECKED_AT = "rechecked at";
    private static final String RECHECKED_ON = "rechecked on";

    /** How many of the source's keys the table is known to lack, because their rows are bad or expired. */
    private static final String ABSENT = "absent keys";

    /** The partition column and the first day that {@code retain} kept in the last run. */
    private static final String RETAINED = "retained";

    private final Instant started = Instant.now();

    private final boolean followsCursor;

    private boolean readsAll = true;
    private boolean readsKeys;
    private RowEquality equality = RowEquality.EXACT;
    private Findings findings = Findings.NONE;

    MergePolicy(LoadContext context) {
        super(
                context,
                context.job().target().keepsHistory()
                        ? context.manifest(WriteMode.SCD2)
                        : followsCursor(context) || context.job().source().isCaptured()
                                ? context.manifest(WriteMode.MERGE)
                                : null);
        followsCursor = followsCursor(context);
    }

    /** False for a window, whose files may be moved on at any time, and with no cursor. */
    private static boolean followsCursor(LoadContext context) {
        return context.job().source().increment() != null
                && !context.checkpoint().hasWindow();
    }

    @Override
    public Optional<String> begin() {
        equality = equality();
        Migration.Rebuild rebuild = plan.migration().rebuild();
        if (rebuild != null) {
            notices.add("Loaded the table anew, since " + rebuild.reason() + ".");
        }
        if (followsCursor
                && context.job().target().applyDeletes()
                && plan.mode() == WriteMode.MERGE
                && checkpoint.isShared(context.source())) {
            throw ForagerException.invalid(
                    "Another pipeline follows a cursor into " + plan.table().name()
                            + ", and `apply-deletes` would delete its rows. Give each a table or a static partition value of its"
                            + " own. If the other pipeline is gone, run with --full.");
        }
        if (manifest != null && plan.mode() == WriteMode.MERGE) {
            LostRows.refuseInHistory(context, manifest.changes());
        }
        if (manifest != null && followsCursor) {
            // With `retain`, a table may well be empty. The manifest tells whether that is how the last run left it.
            if (!context.base().hasFiles() && context.base().expiry().isEmpty()) {
                checkpoint.startAnew();
            }
            if (plan.mode() == WriteMode.MERGE
                    && !Watermarks.in(checkpoint.saved()).low().isEmpty()) {
                Optional<String> doubt = doubt(manifest);
                doubt.ifPresent(reason -> notices.add("Read every row again, since " + reason + "."));
                readsAll = doubt.isPresent();
            }
        }
        return super.begin();
    }

    /** Why the stored rows may not be those that the saved progress speaks for. */
    final Optional<String> doubt(FileManifest files) {
        JobShape before = context.precedent().shape();
        if (context.occasion().reread() != null) {
            return Optional.of(context.occasion().reread());
        }
        if (before == null || before.mode() != WriteMode.MERGE) {
            return Optional.of("the cursor was saved without a record of the table's files");
        }
        if (plan.shape().needsMoreThan(before)
                || !before.replacedIn(plan.table()).isEmpty()) {
            return Optional.of("the columns have changed");
        }
        String retained = checkpoint.saved().get(RETAINED);
        if (retained != null && !keepsNoMoreThan(retained)) {
            return Optional.of("`retain` now keeps older rows");
        }
        return files.changes().any()
                ? Optional.of("the table's files are not those that the last run left")
                : Optional.empty();
    }

    private boolean keepsNoMoreThan(String before) {
        String now = retained();
        return now != null
                && now.startsWith(before.substring(0, before.lastIndexOf(' ') + 1))
                && now.compareTo(before) >= 0;
    }

    private @Nullable String retained() {
        return context.base()
                .expiry()
                .map(expiry ->
                        requireNonNull(context.job().target().layout().retain()).partition() + " " + expiry.firstKept())
                .orElse(null);
    }

    private RowEquality equality() {
        Map<String, UnaryOperator<BytesVector>> collations = new HashMap<>();
        Migration.Rebuild rebuild = plan.migration().rebuild();
        for (String column : rebuild == null ? plan.key() : rebuild.keptBy()) {
            plan.source().collation(column).ifPresent(collation -> collations.put(column, collation));
        }
        Set<String> stamps =
                new HashSet<>(plan.source().clockColumns(plan.key()).stamps());
        stamps.removeAll(plan.key());
        if (followsCursor) {
            refuseStampAsCursor(context, stamps);
        }
        return new RowEquality(stamps, collations, followsCursor ? context.cursor() : null);
    }

    @Override
    public ScanRequest request() {
        if (!followsCursor) {
            return super.request();
        }
        Map<String, String> saved = checkpoint.saved();
        // A rebuild removes the rows that the old `where` or source gave, so those may have changed too.
        return readsAll
                ? request(
                        plan.mode() == WriteMode.MERGE ? Watermarks.NONE.into(saved) : Map.of(),
                        ScanRequest.Extent.OPEN)
                : request(
                        saved,
                        new ScanRequest.Extent(
                                null,
                                Map.of(),
                                /* withUnplaced= */ true,
                                recheckShare(),
                                /* mayStartAnew= */ true,
                                null));
    }

    /** The time since the last run, by the clock or by run dates, as a part of the time for one whole round. */
    private double recheckShare() {
        Duration round = requireNonNull(context.job().source().increment()).recheck();
        String at = checkpoint.saved().get(RECHECKED_AT);
        String on = checkpoint.saved().get(RECHECKED_ON);
        if (round == null || at == null || on == null) {
            return 0;
        }
        long days =
                ChronoUnit.DAYS.between(LocalDate.parse(on), context.pipeline().runDate());
        long millis = Math.max(
                Duration.between(Instant.parse(at), started).toMillis(),
                Duration.ofDays(days).toMillis());
        return Math.min(1, (double) millis / Math.max(1, round.toMillis()));
    }

    @Override
    public List<Extra> extras(SourceScan scan, BatchWriter writer) {
        List<Extra> extras = new ArrayList<>();
        readsKeys = context.job().target().applyDeletes() && plan.mode() == WriteMode.MERGE && plan.exists();
        if (readsKeys) {
            extras.add(new Extra(scan.keySplits(), writer.keySink()));
        }
        if (!readsAll && requireNonNull(context.job().source().increment()).recheck() != null) {
            extras.add(new Extra(scan.recheckSplits(), writer.recheckSink()));
        }
        return extras;
    }

    @Override
    public Optional<String> match(SourceScan scan, StagedRows rows) {
        Migration.Rebuild rebuild = plan.migration().rebuild();
        if (rebuild != null && !rebuild.keptBy().isEmpty()) {
            refuseLoss(rebuild, rows.rowsWithoutSuccessor(rebuild.keptBy(), equality));
        }
        if (plan.mode() != WriteMode.MERGE) {
            return Optional.empty();
        }
        if (!readsAll && scan.missed().isPresent()) {
            return scan.missed();
        }
        validity().ifPresent(versions -> rows.keepVersions(versions.time()));
        // Where all rows are read, few have a new cursor, and looking at it first would rule out too few.
        findings = rows.match(
                readsAll ? new RowEquality(equality.ignored(), equality.collations(), null) : equality, manifest);
        return readsAll ? Optional.empty() : missedIn(rows);
    }

    /** For a history table: when the versions of the rows that are read begin. */
    Optional<ValidityColumns> validity() {
        return context.job().transforms().stream()
                .filter(ValidityColumns.class::isInstance)
                .map(ValidityColumns.class::cast)
                .findFirst();
    }

    private Optional<String> missedIn(StagedRows rows) {
        // Where bad rows are allowed, the slice meets those that earlier runs set aside.
        long changed = findings.differing() + (context.job().checks().badRows().rows() == 0 ? findings.unfit() : 0);
        if (changed > 0) {
            return Optional.of("the cursor had missed a change in " + changed + " of the "
                    + (findings.rechecked() + findings.unfit()) + " rows that were rechecked");
        }
        long absent = findings.absentKeys() - knownAbsent() - rows.rowsRejected();
        absent -= absent > 0 ? context.base().rowsExpired() : 0;
        return absent > 0 ? Optional.of("the cursor had missed " + absent + " of the source's keys") : Optional.empty();
    }

    private long knownAbsent() {
        return Long.parseLong(checkpoint.saved().getOrDefault(ABSENT, "0"));
    }

    private void refuseLoss(Migration.Rebuild rebuild, long rows) {
        if (rows > 0) {
            throw ForagerException.invalid(plan.table().name() + " must be loaded anew, since " + rebuild.reason()
                    + ". That would lose " + rows + " of its rows, which the source no longer has."
                    + " Run with --full to accept that, or load into another table with `to`.");
        }
    }

    @Override
    void save(SourceScan scan, StagedRows rows, CheckedCommit commit) {
        super.save(scan, rows, commit);
        if (followsCursor) {
            checkpoint.put(RECHECKED_AT, started.toString());
            checkpoint.put(RECHECKED_ON, context.pipeline().runDate().toString());
            long absent = readsKeys ? findings.absentKeys() : readsAll ? rows.rowsRejected() : knownAbsent();
            absent += readsKeys || readsAll ? rows.rowsExpired() : 0;
            saveRetention();
            checkpoint.put(ABSENT, absent > 0 ? Long.toString(absent) : null);
        }
    }

    final void saveRetention() {
        checkpoint.put(RETAINED, retained());
    }
}
