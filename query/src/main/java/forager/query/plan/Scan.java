package forager.query.plan;

import static java.util.stream.Collectors.joining;

import forager.core.ForagerException;
import forager.core.Lists;
import forager.core.commit.DataFile;
import forager.core.commit.FileDetails;
import forager.core.table.Partition;
import forager.core.table.PartitionRule;
import forager.core.table.StorageFormat;
import forager.core.table.Table;
import forager.core.table.UnreadableColumns;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.formats.FileFormat;
import forager.formats.FileFormats;
import forager.formats.FormatOptions;
import forager.query.engine.DuckDb;
import forager.query.engine.DuckDbSql;
import forager.query.engine.FileScan;
import forager.query.function.Expr.Constant;
import forager.query.function.Expr.Field;
import forager.query.function.Types;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the needed columns from those files of a table that can hold wanted rows. */
public final class Scan implements Plan {
    /** The buckets that can hold the rows of {@code TABLESAMPLE(BUCKET number OUT OF total)} on the table's key. */
    public record Sample(int number, int total) {}

    /** @param values of its partition */
    record Part(DataFile file, StorageFormat storage, List<Constant> values) {
        boolean hasDeletes() {
            FileDetails details = file.details();
            return details != null && details.hasDeletes();
        }
    }

    /** @param local whether points in time come as the session's clock shows them, and not in UTC */
    record Read(int position, Column column, Field field, boolean local) {}

    /**
     * The fields that the scan offers.
     *
     * @param columns those of {@link Table#allColumns}
     * @param inUtc for each column that holds points in time, the same in UTC
     * @param rowId see {@link RowIds}
     */
    public record Output(List<Field> columns, Map<Field, Field> inUtc, Field fileName, Field rowId) {}

    /** A column that holds points in time, with its cells in UTC. */
    public record Instants(Field field, HiveType type) {}

    private static final Logger LOG = LoggerFactory.getLogger(Scan.class);

    private final TableSource source;
    private final Table table;
    private final Output output;
    private final List<Field> columns;
    private final @Nullable Sample sample;

    private final @Nullable BigDecimal percent;

    public Scan(TableSource source, Output output, @Nullable Sample sample) {
        this(source, output, sample, null);
    }

    /** Reads only this share of each file. */
    public static Scan ofPercent(TableSource source, Output output, BigDecimal percent) {
        return new Scan(source, output, null, percent);
    }

    private Scan(TableSource source, Output output, @Nullable Sample sample, @Nullable BigDecimal percent) {
        this.percent = percent;
        this.source = source;
        this.table = source.table();
        this.output = output;
        this.columns = output.columns();
        this.sample = sample;
    }

    List<Field> columns() {
        return columns;
    }

    List<Field> partitionFields() {
        return columns.subList(table.columns().size(), columns.size());
    }

    Field rowId() {
        return output.rowId();
    }

    boolean isSampled() {
        return percent != null;
    }

    /** Whether it is one folder of at most so many bytes. */
    boolean isWithin(long bytes) {
        return !table.isPartitioned()
                && source.partitions().stream()
                                .flatMap(whole -> source.files(whole).stream())
                                .mapToLong(DataFile::size)
                                .sum()
                        <= bytes;
    }

    Optional<Instants> instantsOf(Field shown) {
        return Optional.ofNullable(output.inUtc().get(shown))
                .map(field -> new Instants(
                        field, table.columns().get(columns.indexOf(shown)).type()));
    }

    @Override
    public long bytes(SqlBuilder builder) {
        return builder.scannedBytes.getOrDefault(this, 0L);
    }

    @Override
    public String sql(Pushdown pushdown, SqlBuilder builder) {
        return select(parts(pushdown, builder), reads(pushdown.fields()), pushdown, builder);
    }

    /** The files to read. */
    List<Part> parts(Pushdown pushdown, SqlBuilder builder) {
        List<Read> reads = reads(pushdown.fields());
        UnreadableColumns.refuse(table, Lists.map(reads, Read::column));
        List<Part> parts = new ArrayList<>();
        int partitionsRead = table.hidesPartitions()
                ? addByFilters(parts, pushdown, builder.context)
                : addByFolders(parts, pushdown, builder);
        builder.scannedBytes.put(
                this, parts.stream().mapToLong(part -> part.file().size()).sum());
        builder.scannedFiles.add(List.copyOf(parts));
        if (builder.explaining) {
            builder.note(describe(parts.size(), partitionsRead, reads));
        }
        parts.removeIf(part -> part.file().size() == 0);
        return parts;
    }

    List<Read> reads(Set<Field> wanted) {
        List<Read> reads = new ArrayList<>();
        for (int i = 0; i < table.columns().size(); i++) {
            Field inUtc = output.inUtc().get(columns.get(i));
            if (wanted.contains(columns.get(i))) {
                reads.add(new Read(i, table.columns().get(i), columns.get(i), inUtc != null));
            }
            if (inUtc != null && wanted.contains(inUtc)) {
                reads.add(new Read(i, table.columns().get(i), inUtc, false));
            }
        }
        return reads;
    }

    /** Returns the number of partitions. */
    private int addByFolders(List<Part> parts, Pushdown pushdown, SqlBuilder builder) {
        QueryContext context = builder.context;
        PartitionFilter partitions = new PartitionFilter(table, columns, pushdown.hints());
        checkStrictMode(partitions.isNarrowed(), context);
        boolean prunes = context.flag("hive.tez.bucket.pruning", true);
        BucketFilter buckets = new BucketFilter(table, columns, prunes ? pushdown.hints() : List.of(), sample);
        Map<Partition, List<Constant>> wanted = new LinkedHashMap<>();
        for (Partition partition : source.partitions()) {
            List<Constant> values = partitions.values(partition);
            if (partitions.accepts(partition, values)) {
                wanted.put(partition, values);
            }
        }
        new DynamicPruning(columns.subList(table.columns().size(), columns.size()), pushdown, builder)
                .prune(wanted.values());
        wanted.forEach((partition, values) -> {
            StorageFormat storage = Objects.requireNonNullElse(partition.storage(), table.storage());
            buckets.select(source.files(partition)).forEach(file -> parts.add(new Part(file, storage, values)));
        });
        return wanted.size();
    }

    /** The same for a format that prunes by itself, and whose files hold all columns. */
    private int addByFilters(List<Part> parts, Pushdown pushdown, QueryContext context) {
        HiddenPartitionFilter partitions = new HiddenPartitionFilter(table, columns, pushdown.hints());
        checkStrictMode(partitions.isNarrowed(), context);
        Map<Partition, Boolean> accepted = new HashMap<>();
        for (DataFile file :
                source.filesWhere(ColumnFilters.of(table.columns(), columns, pushdown.hints(), context.zone()))) {
            if (accepted.computeIfAbsent(file.partition(), partitions::accepts)) {
                parts.add(new Part(file, table.storage(), List.of()));
            }
        }
        return Collections.frequency(accepted.values(), true);
    }

    private void checkStrictMode(boolean narrowed, QueryContext context) {
        if (table.isPartitioned() && !narrowed && context.isStrict("no.partition.filter")) {
            throw ForagerException.invalid(table.name() + " is partitioned, and strict mode needs a condition on "
                    + String.join(" or ", Lists.map(table.partitionRules(), PartitionRule.Dynamic::column))
                    + ". Add one, or SET hive.mapred.mode=nonstrict.");
        }
    }

    private String describe(int filesRead, int partitionsRead, List<Read> reads) {
        int files = source.partitions().stream()
                .mapToInt(each -> source.files(each).size())
                .sum();
        return "Scan " + table.name() + ": " + filesRead + " of " + files + " files, "
                + (table.isPartitioned()
                        ? partitionsRead + " of " + source.partitions().size() + " partitions, "
                        : "")
                + reads.stream().map(Read::position).distinct().count() + " of "
                + table.columns().size() + " columns";
    }

    private String select(List<Part> parts, List<Read> reads, Pushdown pushdown, SqlBuilder builder) {
        boolean numbered = pushdown.fields().contains(output.rowId());
        ZoneId zone = reads.stream().anyMatch(Read::local) ? builder.context.zone() : ZoneOffset.UTC;
        DirectParquet parquet = new DirectParquet(
                builder,
                table,
                parts,
                reads.stream().map(Read::column).distinct().toList());
        // Before DuckDB reads files, all their pages are verified. A query for a few rows should not wait for that.
        boolean direct = !builder.previewed.contains(this)
                && builder.database.readsParquet()
                && builder.context.flag(DuckDb.DIRECT_PARQUET, true)
                && !numbered
                && percent == null
                // The table knows how many rows a file has left.
                && !(reads.isEmpty() && parts.stream().anyMatch(Part::hasDeletes))
                && zone.getRules().isFixedOffset()
                && parquet.isWorthwhile()
                && parquet.canRead();
        LOG.debug("Reading {} files of {} with {}", parts.size(), table.name(), direct ? "DuckDB" : "Forager");
        if (!direct) {
            return select(parts, reads, zone, null, pushdown, builder);
        }
        // Only the files that have deleted rows pay for leaving them out.
        return parts.stream().collect(Collectors.partitioningBy(Part::hasDeletes)).values().stream()
                .filter(alike -> !alike.isEmpty())
                .map(alike -> select(
                        alike,
                        reads,
                        zone,
                        new DirectParquet(builder, table, alike, parquet.columns()),
                        pushdown,
                        builder))
                .collect(joining(" UNION ALL "));
    }

    /** @param parquet null if DuckDB is not to read the files itself */
    private String select(
            List<Part> parts,
            List<Read> reads,
            ZoneId zone,
            @Nullable DirectParquet parquet,
            Pushdown pushdown,
            SqlBuilder builder) {
        Field fileName = output.fileName();
        boolean numbered = pushdown.fields().contains(output.rowId());
        boolean direct = parquet != null;
        // The SQL lists constants for each file_index. A partition's files share one where they can, to keep it short.
        boolean perFile = direct || pushdown.fields().contains(fileName);
        List<Part> indexed = new ArrayList<>();
        int[] indexes = new int[parts.size()];
        for (int i = 0; i < indexes.length; i++) {
            if (perFile
                    || i == 0
                    || !parts.get(i).values().equals(parts.get(i - 1).values())) {
                indexed.add(parts.get(i));
            }
            indexes[i] = indexed.size() - 1;
        }
        List<String> list = new ArrayList<>();
        for (Read read : reads) {
            Field field = read.field();
            ZoneOffset offset = read.local() ? zone.getRules().getOffset(Instant.EPOCH) : ZoneOffset.UTC;
            list.add(direct ? DirectParquet.column(read.column(), offset) + " AS " + field.name() : field.name());
            if (direct && field.type().equals(Types.TIMESTAMP)) {
                builder.expressions.keepInMicros(field);
            }
            if (direct && Types.isText(field.type())) {
                builder.expressions.trustAsUtf8(field);
            }
        }
        for (int i = table.columns().size(); i < columns.size(); i++) {
            int level = i - table.columns().size();
            if (pushdown.fields().contains(columns.get(i))) {
                list.add(byFile(indexed, part -> part.values().get(level), columns.get(i)));
            }
        }
        if (numbered) {
            list.add(output.rowId().name());
        }
        if (pushdown.fields().contains(fileName)) {
            list.add(byFile(parts, part -> Constant.of(part.file().location().qualified()), fileName));
        } else if (list.isEmpty()) {
            list.add("NULL AS " + fileName.name());
        }
        return "SELECT " + String.join(", ", list) + " FROM "
                + (parquet != null
                        ? parquet.source()
                        : throughFormats(parts, indexes, reads, zone, numbered, builder.database));
    }

    private String throughFormats(
            List<Part> parts, int[] indexes, List<Read> reads, ZoneId zone, boolean numbered, DuckDb database) {
        List<Column> given = new ArrayList<>(Lists.map(
                reads, read -> new Column(read.field().name(), read.column().type())));
        if (numbered) {
            given.add(new Column(output.rowId().name(), HiveType.BIGINT));
        }
        return FileScan.register(database, inputs(parts, indexes, reads, zone, numbered), given);
    }

    /** The means to read the wanted data columns of each file in Java. */
    List<FileScan.Input> inputs(List<Part> parts, Pushdown pushdown, QueryContext context) {
        return inputs(parts, new int[parts.size()], reads(pushdown.fields()), context.zone(), /* numbered= */ false);
    }

    private List<FileScan.Input> inputs(
            List<Part> parts, int[] indexes, List<Read> reads, ZoneId zone, boolean numbered) {
        Map<StorageFormat, FileFormat> formats = new HashMap<>();
        List<FileScan.Input> inputs = new ArrayList<>();
        for (int i = 0; i < indexes.length; i++) {
            DataFile file = parts.get(i).file();
            FileFormat format = formats.computeIfAbsent(
                    parts.get(i).storage(),
                    storage -> FileFormats.of(source.storage(), table, storage, FormatOptions.DEFAULT));
            OptionalLong firstId =
                    numbered ? OptionalLong.of(source.rowIds().orElseThrow().first(file)) : OptionalLong.empty();
            FileScan.Rows rows = new StoredFile(table, format, file, reads, zone, firstId);
            inputs.add(new FileScan.Input(
                    file.location().toString(),
                    file.size(),
                    percent == null ? rows : new LeadingRows(rows, percent),
                    indexes[i]));
        }
        return inputs;
    }

    private static String byFile(List<Part> parts, Function<Part, Constant> value, Field field) {
        List<Constant> values = parts.stream().map(value).toList();
        String sql = values.stream().distinct().count() > 1
                ? values.stream()
                        .map(DuckDbSql::literal)
                        .collect(joining(", ", "[", "][CAST(file_index AS BIGINT) + 1]"))
                : DuckDbSql.literal(values.isEmpty() ? new Constant(field.type(), null) : values.get(0));
        return sql + " AS " + field.name();
    }
}
