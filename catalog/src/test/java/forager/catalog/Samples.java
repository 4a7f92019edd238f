package forager.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import forager.core.ForagerException;
import forager.core.table.Bucketing;
import forager.core.table.Database;
import forager.core.table.Format;
import forager.core.table.Partition;
import forager.core.table.SortKey;
import forager.core.table.Table;
import forager.core.table.TableName;
import forager.core.type.Column;
import forager.core.type.HiveType;
import java.util.List;
import java.util.Map;

/** Definitions that use every field. */
public final class Samples {
    private Samples() {}

    public static Table orders(Database database) {
        return new Table(
                new TableName(database.name(), "orders"),
                Table.Kind.EXTERNAL,
                List.of(
                        new Column("id", HiveType.INT, "the key, 键"),
                        new Column("total", HiveType.decimal(20, 2)),
                        new Column("tags", HiveType.parse("map<string,array<struct<a:varchar(3),b:timestamp>>>"))),
                List.of(new Column("city", HiveType.STRING), new Column("shop", HiveType.STRING)),
                database.location().resolve("orders"),
                Format.TEXT.storage().withSerdeProperties(Map.of("field.delim", "\u0001", "escape.delim", "\\")),
                new Bucketing(List.of("id"), 8, 2, List.of(new SortKey("total", true), new SortKey("id", false))),
                Map.of("comment", "it's \"all\" 订单", "forager.pipeline", "shop"),
                null);
    }

    public static Table flat(Database database, String name) {
        return new Table(
                new TableName(database.name(), name),
                Table.Kind.EXTERNAL,
                List.of(new Column("id", HiveType.INT)),
                List.of(),
                database.location().resolve(name),
                Format.TEXT.storage(),
                null,
                Map.of(),
                null);
    }

    public static Partition partition(Table table, String... values) {
        return Partition.in(table, List.of(values));
    }

    public static TableChange writing(Table table, Partition... partitions) {
        return new TableChange(table.name(), table, List.of(partitions), List.of());
    }

    public static void assertFails(ForagerException.Kind kind, String part, Runnable action) {
        assertThatThrownBy(action::run)
                .hasMessageContaining(part)
                .isInstanceOfSatisfying(
                        ForagerException.class, e -> assertThat(e.kind()).isEqualTo(kind));
    }

    public static Table view(Database database, String query) {
        Table flat = flat(database, "v");
        return new Table(
                flat.name(),
                Table.Kind.VIEW,
                flat.columns(),
                List.of(),
                flat.location(),
                flat.storage(),
                null,
                Map.of(),
                query);
    }
}
