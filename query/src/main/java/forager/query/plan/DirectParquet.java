package forager.query.plan;

import static java.util.Objects.requireNonNull;

import forager.core.ForagerException;
import forager.core.Lists;
import forager.core.commit.DataFile;
import forager.core.commit.FileDetails;
import forager.core.storage.Storage;
import forager.core.table.FieldIds;
import forager.core.table.Format;
import forager.core.table.Location;
import forager.core.table.Table;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.formats.parquet.PlainParquet;
import forager.query.engine.DuckDbSql;
import forager.query.engine.FileScan;
import forager.query.function.Types;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Lets DuckDB read Parquet files itself, where their footers show that it will get Hive's values. */
record DirectParquet(SqlBuilder builder, Table table, List<Scan.Part> parts, List<Column> columns) {
    private static final Pattern GLOB = Pattern.compile("[*?\\[\\\\]");

    /** DuckDB holds about this much for each file that a query names, outside its memory limit. */
    private static final long BYTES_PER_FILE = 12 << 10;

    private static final int FEW_FILES = 32;
    private static final int MANY_FILES = 1000;
    private static final long SMALL_FILE = 128 << 10;

    /** Many small files take DuckDB more time and memory than they take FileScan, which opens one at a time. */
    boolean isWorthwhile() {
        long bytes = parts.stream().mapToLong(part -> part.file().size()).sum();
        return parts.size() <= FEW_FILES
                ? !parts.isEmpty()
                : bytes / parts.size() >= SMALL_FILE
                        && (parts.size() <= MANY_FILES
                                || parts.size() * BYTES_PER_FILE <= builder.context.memory() / 4);
    }

    boolean canRead() {
        // A column of such a name would hide one that DuckDB adds, and that the query needs.
        Set<String> reserved = parts.stream().anyMatch(Scan.Part::hasDeletes)
                ? Set.of("file_index", "file_row_number")
                : Set.of("file_index");
        PlainParquet plain = new PlainParquet(columns, FieldIds.in(table.storage()), reserved);
        return parts.stream().allMatch(part -> isLocalParquet(part) && hasAllColumns(part.file()))
                && Collections.disjoint(Column.names(table.columns()), reserved)
                && !Boolean.parseBoolean(table.properties().get("parquet.column.index.access"))
                && parts.parallelStream().allMatch(part -> isPlain(plain, part.file()));
    }

    /** The live rows of the files, of which all or none must have deletes. */
    String source() {
        String paths = paths();
        // Some writers leave NaN out of a column's least and greatest value, which DuckDB would otherwise rely on.
        boolean floats = columns.stream().anyMatch(column -> Types.isFloating(Types.of(column.type())));
        String files = "read_parquet(" + paths + (paths.contains("=") ? ", hive_partitioning = false" : "")
                + (floats ? ", can_have_nan = true)" : ")");
        if (!parts.get(0).hasDeletes()) {
            return files;
        }
        List<FileScan.Input> lists = new ArrayList<>();
        for (Scan.Part part : parts) {
            DataFile file = part.file();
            // They count as empty, so that DuckDB hashes them and streams the files.
            lists.add(new FileScan.Input(
                    file.location().toString(),
                    0,
                    new DeletedPositions(requireNonNull(file.details()), (long) lists.size() << Integer.SIZE),
                    0));
        }
        return files + " stored ANTI JOIN (SELECT gone FROM "
                + FileScan.register(builder.database, lists, List.of(new Column("gone", HiveType.BIGINT)))
                + ") deleted ON CAST(stored.file_index AS BIGINT) * " + (1L << Integer.SIZE)
                + " + stored.file_row_number = deleted.gone";
    }

    /** @param offset moves a point in time from UTC */
    static String column(Column column, ZoneOffset offset) {
        String name = '"' + column.name().replace("\"", "\"\"") + '"';
        int length = column.type().precision();
        return switch (column.type().kind()) {
            case VARCHAR -> "left(" + name + ", " + length + ")";
            case CHAR -> "rtrim(left(" + name + ", " + length + "), ' ')";
            case BINARY -> "lower(hex(" + name + "))";
            case TIMESTAMP ->
                column.type().equals(HiveType.INSTANT)
                        ? "make_timestamp(epoch_us(" + name + ") + " + offset.getTotalSeconds() * 1_000_000L + ")"
                        : name;
            default -> name;
        };
    }

    private static boolean isLocalParquet(Scan.Part part) {
        Location file = part.file().location();
        return file.isLocal()
                && part.storage().format().equals(Optional.of(Format.PARQUET))
                && !GLOB.matcher(file.path()).find();
    }

    private static boolean hasAllColumns(DataFile file) {
        FileDetails details = file.details();
        return details == null || details.constants().isEmpty();
    }

    private String paths() {
        List<String> paths =
                Lists.map(parts, part -> DuckDbSql.quote(part.file().location().path()));
        return paths.size() == 1 ? paths.get(0) : "[" + String.join(", ", paths) + "]";
    }

    private boolean isPlain(PlainParquet plain, DataFile file) {
        builder.database.checkFailure();
        try {
            return CheckedFiles.SHARED.holds(plain, Storage.local(), file.location());
        } catch (IOException | ForagerException unreadable) {
            // FileScan will say which file is damaged, and how, if the query gets that far.
            return false;
        }
    }
}
