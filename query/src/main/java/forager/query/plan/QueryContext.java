package forager.query.plan;

import forager.core.commit.AsOf;
import forager.core.commit.MetadataTable;
import forager.core.table.TableName;
import forager.query.function.HiveSession;
import forager.query.function.UserFunction;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/** What a query needs from the session that runs it. */
public interface QueryContext {
    /** The current database. */
    String database();

    /** The value that SET gave to one of Hive's settings. Empty for Hive's default. */
    Optional<String> setting(String name);

    /** A table or view. It must stay as it is until the query's rows are closed. */
    Optional<TableSource> table(TableName name);

    /** A sentence with a leading space that names the table which a missing one may stand for. */
    default Optional<String> hintFor(TableName missing) {
        return Optional.empty();
    }

    /** A table as it was. Throws if it has no such past. */
    default Optional<TableSource> table(TableName name, AsOf when) {
        return Optional.empty();
    }

    /** See {@link TableFormat#metadataTable}. */
    default Optional<MetadataTable> metadataTable(TableName name, String kind) {
        return Optional.empty();
    }

    /** The function of CREATE FUNCTION that a name means in a database. Empty for a built-in one, and for an unknown name. */
    default Optional<UserFunction> function(String name, String database) {
        return Optional.empty();
    }

    /** The zone in which points in time are shown. */
    default ZoneId zone() {
        return HiveSession.of(this::setting).zone();
    }

    /** For {@code current_timestamp} and the like. */
    default Instant now() {
        return Instant.now();
    }

    /** Whether to refuse TRANSFORM and every function that can run code, read a file or open a connection. */
    boolean restricted();

    /** The bytes that one query may hold before it spills. */
    long memory();

    /** A local folder to spill into. */
    Path scratch();

    /** The files of ADD FILE, for TRANSFORM scripts. */
    List<Path> resources();

    default boolean flag(String name, boolean otherwise) {
        return setting(name).map(value -> Boolean.parseBoolean(value.strip())).orElse(otherwise);
    }

    /** Whether {@code hive.strict.checks.<check>} applies. {@code hive.mapred.mode} overrules it, if set. */
    default boolean isStrict(String check) {
        return setting("hive.mapred.mode")
                .map(mode -> mode.strip().equals("strict"))
                .orElse(flag("hive.strict.checks." + check, false));
    }
}
