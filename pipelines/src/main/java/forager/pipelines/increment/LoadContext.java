package forager.pipelines.increment;

import static java.util.Objects.requireNonNull;

import forager.config.Pipeline;
import forager.config.TableJob;
import forager.core.source.SourceTable;
import forager.core.table.WriteMode;
import forager.pipelines.plan.Precedent;
import forager.pipelines.plan.TablePlan;
import forager.warehouse.BaseSnapshot;
import forager.warehouse.Warehouse;
import forager.warehouse.check.FileManifest;
import java.time.LocalDate;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a load before it reads.
 *
 * @param source as the job names it, before any fitting to the target
 */
public record LoadContext(
        Pipeline pipeline,
        SourceTable source,
        TablePlan plan,
        Precedent precedent,
        Checkpoint checkpoint,
        BaseSnapshot base,
        Warehouse warehouse,
        Occasion occasion) {

    /**
     * Why the run takes place.
     *
     * @param full whether to load anew what would otherwise be loaded in increments
     * @param inRange whether it is one of several, for a range of dates
     * @param reread why an increment was given up and everything is read, if that is so
     * @param changesOnly whether a captured table that needs a snapshot is left for another run
     */
    public record Occasion(
            boolean full, boolean inRange, @Nullable String reread, boolean changesOnly) {
        public static final Occasion USUAL = new Occasion(false, false, null, false);
        public static final Occasion CHANGES_ONLY = new Occasion(false, false, null, true);

        /** The same, once an increment was given up. */
        public Occasion rereading(String reason) {
            return new Occasion(full, inRange, reason, changesOnly);
        }
    }

    FileManifest manifest(WriteMode mode) {
        base.refuseLostFiles();
        return new FileManifest(base, checkpoint.name(), mode);
    }

    TableJob job() {
        return plan.job();
    }

    /** In lower case, as the table names it. */
    String cursor() {
        return requireNonNull(job().source().increment()).cursor().toLowerCase(Locale.ROOT);
    }

    LocalDate today() {
        return LocalDate.now(pipeline.zone());
    }
}
