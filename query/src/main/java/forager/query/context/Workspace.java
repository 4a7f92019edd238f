package forager.query.context;

import static java.util.Objects.requireNonNull;

import forager.catalog.Catalog;
import forager.catalog.CatalogRules;
import forager.core.Cancellation;
import forager.core.ForagerException;
import forager.core.StoreSettings;
import forager.core.commit.DataFile;
import forager.core.commit.TableFormat;
import forager.core.commit.TableSnapshot;
import forager.core.table.Database;
import forager.core.table.Location;
import forager.core.table.Partition;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.formats.FormatOptions;
import forager.formats.storage.ResolvingStorage;
import forager.warehouse.Warehouse;
import forager.warehouse.WarehouseView;
import forager.warehouse.hive.FolderFormat;
import forager.warehouse.hive.HiveFiles;
import forager.warehouse.hive.HiveFormat;
import forager.warehouse.hive.guard.Claims;
import forager.warehouse.hive.guard.GuardScope;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a session sees and remembers. It makes no warehouse until something is written. For one thread at a time. */
public final class Workspace implements AutoCloseable {
    private final ResolvingStorage storage;
    private final Location path;
    private final @Nullable StoreSettings store;
    private SessionOptions options;
    private final Settings settings;
    private final Set<Path> resources = new LinkedHashSet<>();
    private final Map<TableName, TableSnapshot> previews = new HashMap<>();
    private final FunctionScope functions = new FunctionScope(this);
    private boolean keepsInstants;
    private String database = TableName.DEFAULT_DATABASE;
    private @Nullable Warehouse warehouse;
    private @Nullable WarehouseView unmade;
    private @Nullable TemporaryTables temporary;

    public Workspace(StoreSettings given, SessionOptions options) {
        storage = new ResolvingStorage(given.storage());
        path = storage.qualified(given.warehouse());
        store = given;
        this.options = options;
        settings = new Settings(options.restricted(), this::catalogVersion);
    }

    /** Shares a warehouse that its caller closes. */
    public Workspace(Warehouse warehouse, SessionOptions options) {
        storage = warehouse.storage().forSession();
        path = warehouse.path();
        store = null;
        this.warehouse = warehouse;
        this.options = options;
        settings = new Settings(options.restricted(), this::catalogVersion);
    }

    public Location path() {
        return path;
    }

    /** The session's own, so that ADD JAR holds for no other. */
    public ResolvingStorage storage() {
        return storage;
    }

    public SessionOptions options() {
        return options;
    }

    public Settings settings() {
        return settings;
    }

    public FunctionScope functions() {
        return functions;
    }

    /** The files of ADD FILE. */
    public Set<Path> resources() {
        return resources;
    }

    /** The tables that queries read from these snapshots, whatever the warehouse has. */
    public Map<TableName, TableSnapshot> previews() {
        return previews;
    }

    public void keepInstants() {
        keepsInstants = true;
    }

    public boolean keepsInstants() {
        return keepsInstants;
    }

    public String database() {
        return database;
    }

    public void use(String name) {
        database = name;
    }

    /** The warehouse, which is made if it is new. */
    public Warehouse warehouse() {
        if (warehouse == null) {
            warehouse = Warehouse.open(storage, requireNonNull(store), step -> {});
            if (!options.restricted()) {
                warehouse.recover(new Cancellation());
            }
        }
        return warehouse;
    }

    /** Even a reader opens it for writing, since it may have to undo a publish that was cut short. */
    public Optional<Warehouse> existingWarehouse() {
        return warehouse != null || Warehouse.exists(storage, requireNonNull(store))
                ? Optional.of(warehouse())
                : Optional.empty();
    }

    Optional<Catalog> catalog() {
        return existingWarehouse().map(Warehouse::catalog).or(() -> Optional.ofNullable(unmade().loneMetastore()));
    }

    /** Empty until a statement has opened the warehouse. */
    Optional<Catalog> openCatalog() {
        return Optional.ofNullable(warehouse).map(Warehouse::catalog);
    }

    /** Other programs' catalogs may have tables before the warehouse is made. */
    private WarehouseView unmade() {
        unmade = unmade != null ? unmade : WarehouseView.open(storage, requireNonNull(store));
        return unmade;
    }

    /** The formats whose tables are no folders of rows, since their own metadata says which files count. */
    public List<TableFormat> snapshotFormats() {
        return existingWarehouse().map(Warehouse::formats).orElseGet(() -> unmade().formats()).all().stream()
                .filter(format -> !(format instanceof FolderFormat))
                .toList();
    }

    /** Which of the {@link #snapshotFormats} has this name, unless a temporary table hides it. */
    public Optional<TableFormat> formatOf(TableName name) {
        return isTemporary(name) ? Optional.empty() : formatOf(name, catalog().flatMap(catalog -> catalog.table(name)));
    }

    /** The same for the permanent table of this name, given what the catalog has under it. */
    public Optional<TableFormat> formatOf(TableName name, Optional<Table> entry) {
        return snapshotFormats().stream()
                .filter(format -> format.holds(name, () -> entry))
                .findFirst();
    }

    GuardScope guardScope() {
        return new GuardScope(
                existingWarehouse()
                        .map(found -> HiveFormat.of(found).claims())
                        .orElseGet(() -> Claims.of(storage, catalog().orElse(null), path)),
                temporary().map(found -> HiveFormat.of(found).claims()).orElse(null),
                Location.of(options.folder()));
    }

    private int catalogVersion() {
        return catalog()
                .map(Catalog::hiveVersion)
                .orElse(OptionalInt.empty())
                .orElse(FormatOptions.DEFAULT.hiveVersion());
    }

    public Warehouse temporaryWarehouse() {
        temporary = temporary != null ? temporary : new TemporaryTables(storage, scratch());
        return temporary.warehouse;
    }

    public Path scratch() {
        return existingWarehouse().map(Warehouse::scratchFolder).orElse(Path.of(System.getProperty("java.io.tmpdir")));
    }

    public List<Database> databases() {
        Map<String, Database> byName = new TreeMap<>();
        otherDatabases().forEach(database -> byName.put(database.name(), database));
        catalog()
                .map(Catalog::databases)
                .orElse(List.of(Database.in(path, TableName.DEFAULT_DATABASE)))
                .forEach(database -> byName.put(database.name(), database));
        return List.copyOf(byName.values());
    }

    /** Those of the formats' own catalogs. */
    private Stream<Database> otherDatabases() {
        return snapshotFormats().stream()
                .flatMap(format -> format.databases().stream())
                .map(name -> Database.in(path, name));
    }

    /** The tables of {@code default} go directly under the warehouse's path, whatever a metastore says. */
    public Optional<Database> database(String name) {
        return name.equals(TableName.DEFAULT_DATABASE)
                ? Optional.of(Database.in(path, name))
                : catalog()
                        .flatMap(catalog -> catalog.database(name))
                        .or(() -> otherDatabases()
                                .filter(other -> other.name().equals(name))
                                .findFirst());
    }

    /** Where a table of this warehouse, or of the temporary one, goes that has no LOCATION. */
    public Location usualPlace(Warehouse home, TableName name) {
        Database parent = home.path().equals(path)
                ? database(name.database()).orElseThrow(() -> CatalogRules.missingDatabase(name.database()))
                : Database.in(home.path(), name.database());
        return parent.location().resolve(name.table());
    }

    public boolean isTemporary(TableName name) {
        return temporary != null && temporary.warehouse.catalog().table(name).isPresent();
    }

    /** The warehouse that holds the table of this name. */
    public Warehouse homeOf(TableName name) {
        return isTemporary(name) ? temporaryWarehouse() : warehouse();
    }

    private Optional<Catalog> catalogOf(TableName name) {
        return isTemporary(name) ? Optional.of(temporaryWarehouse().catalog()) : catalog();
    }

    /** A temporary table hides a permanent one. */
    public Optional<Table> table(TableName name) {
        Optional<Table> entry = entry(name);
        return (isTemporary(name) ? Optional.<TableFormat>empty() : formatOf(name, entry))
                .map(format -> browse(format, name, TableSnapshot::table))
                .orElse(entry);
    }

    /** What the catalog says of a table. For one of the {@link #snapshotFormats} that is only a sketch, or nothing. */
    public Optional<Table> entry(TableName name) {
        return catalogOf(name).flatMap(catalog -> catalog.table(name));
    }

    /** Looks at a table as it is now. Empty if there is none. */
    public static <T> Optional<T> browse(TableFormat format, TableName name, Function<TableSnapshot, T> look) {
        try (TableSnapshot snapshot = format.browse(name, new Cancellation()).orElse(null)) {
            return Optional.ofNullable(snapshot).map(look);
        }
    }

    public List<DataFile> files(Table table, Partition partition) {
        return formatOf(table.name())
                .flatMap(format -> browse(format, table.name(), snapshot -> snapshot.files(partition)))
                .orElseGet(() -> HiveFiles.list(storage, table, partition));
    }

    /** An unpartitioned table has one, with no values. */
    public List<Partition> partitions(Table table) {
        return (table.hidesPartitions() ? formatOf(table.name()) : Optional.<TableFormat>empty())
                .flatMap(format -> browse(format, table.name(), TableSnapshot::partitions))
                .orElseGet(() -> catalogOf(table.name()).orElseThrow().partitionsOrWhole(table));
    }

    /** Permanent and temporary tables and views, by name. */
    public List<TableName> tables(String database) {
        return Stream.concat(
                        Stream.concat(catalog().stream(), temporary().map(Warehouse::catalog).stream())
                                .flatMap(catalog -> catalog.tables(database).stream()),
                        snapshotFormats().stream().flatMap(format -> format.tables(database).stream()))
                .distinct()
                .sorted(Comparator.comparing(TableName::table))
                .toList();
    }

    /** The same, without those that a catalog lists only so that their creation can be redone. */
    public List<TableName> liveTables(String database) {
        List<TableName> names = new ArrayList<>(tables(database));
        for (TableFormat format : snapshotFormats()) {
            format.undoneAmong(names).stream()
                    .filter(name -> !isTemporary(name))
                    .forEach(names::remove);
        }
        return names;
    }

    public List<TableName> temporaryTables() {
        if (temporary == null) {
            return List.of();
        }
        Catalog catalog = temporary.warehouse.catalog();
        return catalog.databases().stream()
                .flatMap(each -> catalog.tables(each.name()).stream())
                .toList();
    }

    Optional<Warehouse> temporary() {
        return Optional.ofNullable(temporary).map(tables -> tables.warehouse);
    }

    /** Empty where there is no state store yet, and so no publish to hold off. */
    Optional<Warehouse> readableHomeOf(TableName name) {
        return isTemporary(name) ? Optional.of(temporaryWarehouse()) : existingWarehouse();
    }

    public void startPathsAt(Path folder) {
        options = new SessionOptions(options.memory(), folder, options.environment(), options.restricted());
    }

    /** Reads a path in a statement. One without a scheme is in the warehouse's file system, unless it is LOCAL. */
    public Location locate(String text, boolean local) {
        if (text.isBlank()) {
            throw ForagerException.invalid("The path is empty.");
        }
        Location base = local || path.isLocal()
                ? Location.of(options.folder())
                : new Location(path.fileSystem(), "/user/" + System.getProperty("user.name"));
        Location location = Location.parse(text, base);
        if (local && !location.isLocal()) {
            throw ForagerException.invalid(location + " is not a local path.");
        }
        return storage.qualified(location);
    }

    @Override
    public void close() {
        try (functions;
                storage) {
            Optional.ofNullable(temporary).ifPresent(TemporaryTables::close);
            Optional.ofNullable(unmade).ifPresent(WarehouseView::close);
            if (store != null && warehouse != null) {
                warehouse.close();
            }
        }
    }
}
