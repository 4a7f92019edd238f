package forager.query.ddl;

import static org.apache.hadoop.hive.ql.parse.HiveParser.KW_EXTERNAL;
import static org.apache.hadoop.hive.ql.parse.HiveParser.KW_TEMPORARY;
import static org.apache.hadoop.hive.ql.parse.HiveParser.KW_TRANSACTIONAL;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_ALTERTABLE_BUCKETS;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_IFNOTEXISTS;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_LIKEFILE;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_LIKETABLE;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_NULLS_LAST;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_QUERY;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_TABCOLLIST;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_TABLECOMMENT;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_TABLELOCATION;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_TABLEPARTCOLNAMES;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_TABLEPARTCOLS;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_TABLEPARTCOLSBYSPEC;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_TABLESKEWED;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_TABSORTCOLNAMEDESC;
import static org.apache.hadoop.hive.ql.parse.HiveParser.TOK_WRITE_LOCALLY_ORDERED;

import forager.catalog.TableChange;
import forager.core.Spelling;
import forager.core.table.Bucketing;
import forager.core.table.Database;
import forager.core.table.Format;
import forager.core.table.Location;
import forager.core.table.SortKey;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.formats.FileFormats;
import forager.formats.FormatOptions;
import forager.formats.serde.SerDeFormat;
import forager.query.context.Execution;
import forager.query.context.Folders;
import forager.query.context.Listing;
import forager.query.context.LockedTable;
import forager.query.context.PartitionSpec;
import forager.query.context.Result;
import forager.query.context.StorageClauses;
import forager.query.context.Workspace;
import forager.query.insert.TableWrite;
import forager.query.parse.Ast;
import forager.query.select.Query;
import forager.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.jspecify.annotations.Nullable;

/** CREATE TABLE, also with LIKE or AS SELECT. */
public final class CreateTable {
    private static final int MOST_BUCKETS = 100_000;

    private final Execution run;
    private final ASTNode statement;
    private final LockedTable target;
    private final Folders folders;

    private CreateTable(Execution run, ASTNode statement, LockedTable target) {
        this.run = run;
        this.statement = statement;
        this.target = target;
        folders = new Folders(run.workspace(), target);
    }

    public static Result run(Execution run, ASTNode statement) {
        Ast.child(statement, KW_TRANSACTIONAL).ifPresent(node -> {
            throw run.unsupported(node, "transactional (ACID) tables");
        });
        Ast.child(statement, TOK_LIKEFILE, TOK_TABLEPARTCOLSBYSPEC, TOK_WRITE_LOCALLY_ORDERED)
                .ifPresent(node -> {
                    throw run.unsupported(node, "LIKE FILE, PARTITIONED BY SPEC or WRITE ORDERED");
                });
        ASTNode nameNode = Ast.at(statement, 0);
        TableName name = run.name(nameNode);
        run.database(name.database(), nameNode);
        Workspace workspace = run.workspace();
        Warehouse home = workspace.warehouse();
        if (Ast.child(statement, KW_TEMPORARY).isPresent()) {
            home = workspace.temporaryWarehouse();
            home.catalog().createDatabase(Database.in(home.path(), name.database()));
        }
        boolean unlessPresent = Ast.child(statement, TOK_IFNOTEXISTS).isPresent();
        // Scripts begin with this, and should not fail because another run is loading the table.
        if (unlessPresent && home.catalog().table(name).isPresent()) {
            return Listing.none();
        }
        try (LockedTable target = run.lock(home, name)) {
            if (!target.exists()) {
                return new CreateTable(run, statement, target).create();
            }
        }
        if (!unlessPresent) {
            throw run.error(nameNode, "The table " + name + " exists already. Drop it, or say IF NOT EXISTS.");
        }
        return Listing.none();
    }

    private Result create() {
        Optional<ASTNode> select = Ast.child(statement, TOK_QUERY);
        if (select.isPresent()) {
            return createFrom(select.get());
        }
        Ast.child(statement, TOK_TABLEPARTCOLNAMES).ifPresent(node -> {
            throw run.error(node, "Each partition column needs a type, as in PARTITIONED BY (dt STRING).");
        });
        Table like = Ast.child(statement, TOK_LIKETABLE)
                .filter(node -> node.getChildCount() > 0)
                .map(node -> run.table(Ast.at(node, 0)))
                .orElse(null);
        Table table = like != null
                ? define(like.columns(), like.partitionColumns(), like.kind() == Table.Kind.VIEW ? null : like)
                : define(columns(TOK_TABCOLLIST), columns(TOK_TABLEPARTCOLS), null);
        Folders.create(table.location());
        target.redefine(TableChange.define(table));
        return Listing.none();
    }

    private List<Column> columns(int clause) {
        return Ast.child(statement, clause).map(list -> Columns.of(run, list)).orElse(List.of());
    }

    private Result createFrom(ASTNode select) {
        Ast.child(statement, TOK_TABCOLLIST, TOK_TABLEPARTCOLS).ifPresent(node -> {
            throw run.error(
                    node, "AS SELECT takes the columns from its query. List none, and give PARTITIONED BY only names.");
        });
        Query query = Query.compile(run.statement(), select, run.reads());
        List<Column> input = columnsOf(run, select, query);
        List<Column> partitionColumns =
                Ast.child(statement, TOK_TABLEPARTCOLNAMES).map(Ast::children).orElse(List.of()).stream()
                        .map(name -> column(input, name))
                        .toList();
        Table table = define(
                input.stream()
                        .filter(column -> !partitionColumns.contains(column))
                        .toList(),
                partitionColumns,
                null);
        if (!Folders.visible(table.location()).isEmpty()) {
            throw run.error(
                    statement,
                    table.location() + " holds files already. Move them away, or choose another name or LOCATION.");
        }
        List<Column> stored = input.stream()
                .map(column -> column(table.allColumns(), column.name(), select))
                .toList();
        try (TableWrite write =
                new TableWrite(run, target, new PartitionSpec(table, Map.of(), List.of()), stored, false)) {
            write.add(query.castTo(stored.stream().map(Column::type).toList()));
            run.reads().close();
            return Listing.wrote(write.publish());
        }
    }

    /** The columns of a query that becomes a table. */
    private static List<Column> columnsOf(Execution run, ASTNode select, Query query) {
        List<Column> columns = query.columns();
        Columns.check(run, select, columns);
        for (int i = 0; i < columns.size(); i++) {
            String type = query.typeNames().get(i);
            if (type.equals("void") || type.startsWith("interval")) {
                throw run.error(
                        select,
                        "The column `" + columns.get(i).name() + "` is " + type
                                + ", which no table can hold. CAST it.");
            }
        }
        return columns;
    }

    private Table define(List<Column> columns, List<Column> partitionColumns, @Nullable Table like) {
        Map<String, String> given = StorageClauses.properties(statement);
        Ast.child(statement, TOK_TABLECOMMENT)
                .ifPresent(node -> given.put(TableProperties.COMMENT, Ast.string(Ast.at(node, 0))));
        Ast.child(statement, TOK_TABLESKEWED).ifPresent(node -> {
            Ast.children(Ast.at(node, 0)).forEach(name -> column(columns, name));
            given.put(TableProperties.SKEWED, run.statement().textOf(node));
        });
        Bucketing bucketing = Ast.child(statement, TOK_ALTERTABLE_BUCKETS)
                .map(node -> bucketing(node, columns, given.get(TableProperties.BUCKETING_VERSION)))
                .orElse(like == null ? null : like.bucketing());
        Table table = TableProperties.set(
                run,
                statement,
                new Table(
                        target.name(),
                        Ast.child(statement, KW_EXTERNAL).isPresent() ? Table.Kind.EXTERNAL : Table.Kind.MANAGED,
                        columns,
                        partitionColumns,
                        location(),
                        StorageClauses.of(
                                run, statement, like == null ? StorageClauses.usual(run, statement) : like.storage()),
                        bucketing,
                        like == null ? Map.of() : TableProperties.ofFormat(like),
                        null),
                given);
        Table complete = takesColumnsFromSerde(table)
                ? table.withColumns(run.at(statement, () -> SerDeFormat.columns(table)))
                : table;
        if (complete.columns().isEmpty()) {
            throw run.error(statement, "A table needs at least one column besides its partition columns.");
        }
        checkPartitionColumns(complete);
        run.at(statement, () -> FileFormats.of(complete, complete.storage(), FormatOptions.DEFAULT));
        return complete.storage().format().orElse(null) == Format.TEXT
                ? FileFormats.declare(complete, FormatOptions.DEFAULT)
                : complete;
    }

    static boolean takesColumnsFromSerde(Table table) {
        return table.storage().serde().endsWith(".OpenCSVSerde")
                || Stream.of(table.properties(), table.storage().serdeProperties())
                        .anyMatch(properties -> properties.containsKey("avro.schema.literal")
                                || properties.containsKey("avro.schema.url"));
    }

    private void checkPartitionColumns(Table table) {
        ASTNode clause =
                Ast.child(statement, TOK_TABLEPARTCOLS, TOK_TABLEPARTCOLNAMES).orElse(statement);
        for (Column column : table.partitionColumns()) {
            if (Column.indexOf(table.columns(), column.name()) >= 0) {
                throw run.error(
                        clause,
                        "`" + column.name()
                                + "` is both a column and a partition column. List it only under PARTITIONED BY.");
            }
            if (column.type().isNested() || column.type().equals(HiveType.BINARY)) {
                throw run.error(
                        clause, "`" + column.name() + "` is " + column.type() + " and cannot name a partition folder.");
            }
        }
        Columns.check(run, clause, table.partitionColumns());
    }

    private Location location() {
        Optional<ASTNode> clause = Ast.child(statement, TOK_TABLELOCATION);
        if (clause.isPresent()) {
            return stated(run, folders, Ast.at(clause.get(), 0));
        }
        Location usual = Folders.usualPlace(run.workspace(), target.home(), target.name());
        if (Folders.exists(usual)) {
            folders.otherTableAt(usual).ifPresent(other -> {
                throw run.error(
                        Ast.at(statement, 0),
                        "The folder " + usual + " is in use by " + other
                                + ". Choose another name, or give a LOCATION.");
            });
        }
        return usual;
    }

    /** The LOCATION of a table or partition. */
    static Location stated(Execution run, Folders folders, ASTNode literal) {
        Location folder = run.location(literal, false);
        if (Folders.entry(folder).filter(entry -> !entry.isFolder()).isPresent()) {
            throw run.error(literal, folder + " is a file. LOCATION names the folder that holds the files.");
        }
        folders.reserved(folder).ifPresent(reason -> {
            throw run.error(literal, folder + " " + reason + ". Give the table a folder of its own.");
        });
        return folder;
    }

    private Bucketing bucketing(ASTNode clause, List<Column> columns, @Nullable String version) {
        List<String> key = Ast.children(Ast.at(clause, 0)).stream()
                .map(name -> column(columns, name).name())
                .toList();
        List<SortKey> order = new ArrayList<>();
        for (ASTNode item : clause.getChildCount() > 2 ? Ast.children(Ast.at(clause, 1)) : List.<ASTNode>of()) {
            boolean descending = item.getType() == TOK_TABSORTCOLNAMEDESC;
            if ((Ast.at(item, 0).getType() == TOK_NULLS_LAST) != descending) {
                throw run.error(item, "In a sorted bucket, NULL is always the lowest value.");
            }
            order.add(new SortKey(column(columns, Ast.at(Ast.at(item, 0), 0)).name(), descending));
        }
        int count = run.at(clause, () -> Columns.number(clause, clause.getChildCount() - 1, 0));
        if (count < 1 || count > MOST_BUCKETS) {
            throw run.error(Ast.last(clause), "A table has 1 to " + MOST_BUCKETS + " buckets.");
        }
        if (version != null && !version.matches("[12]")) {
            throw run.error(clause, "bucketing_version is 1 or 2.");
        }
        return new Bucketing(
                key,
                count,
                version != null ? Integer.parseInt(version) : run.settings().hiveVersion() == 2 ? 1 : 2,
                order);
    }

    private Column column(List<Column> columns, ASTNode name) {
        return column(columns, Ast.name(name), name);
    }

    private Column column(List<Column> columns, String name, ASTNode node) {
        int position = Column.indexOf(columns, name);
        if (position < 0) {
            throw run.error(
                    node, "The table has no data column `" + name + "`." + Spelling.hint(name, Column.names(columns)));
        }
        return columns.get(position);
    }
}
