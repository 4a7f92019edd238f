import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;

/** Rows to load, and filters with the rows that each must find. A row is a function of its id, which counts from 1. */
record Sample(String name, int rows, List<Column> columns, List<Filter> filters) {
    record Column(String name, String type, IntFunction<Object> value) {}

    record Filter(String sql, IntPredicate matches) {}

    private static final LocalDateTime START = LocalDateTime.parse("2024-01-01T00:00:00.000123");
    private static final List<String> CITIES = List.of("Aachen", "Zürich", "上海", "Łódź");

    /** More rows than one index entry of ORC covers. Every seventh row is NULL in all columns but its id. */
    private static final int ORDER_ROWS = 12_000;

    static final Sample ORDERS = new Sample(
            "orders",
            ORDER_ROWS,
            List.of(
                    nullable("qty", "int", id -> id % 100),
                    nullable("amount", "double", id -> id % 100 + 0.5),
                    nullable("ratio", "float", id -> -(id % 100 + 0.25f)),
                    nullable("price", "decimal(12,2)", id -> BigDecimal.valueOf(id - 6000, 2)),
                    nullable("wide", "decimal(30,4)", id -> BigDecimal.valueOf(id - 6000)),
                    nullable("paid", "boolean", id -> id % 2 == 0),
                    nullable("code", "string", id -> "c" + id % 10),
                    nullable("city", "string", id -> CITIES.get(id % 4)),
                    nullable("note", "string", id -> id == 5 ? "z".repeat(2000) : id == 11_001 ? "a".repeat(2000) : "m"),
                    nullable("sold_on", "date", id -> START.toLocalDate().plusDays(id / 100)),
                    nullable("sold_at", "timestamp", id -> START.plusMinutes(id)),
                    new Column("unused", "string", id -> null)),
            List.of(
                    new Filter("id > 11990", id -> id > 11_990),
                    known("qty > 50", id -> id % 100 > 50),
                    known("amount > 50", id -> id % 100 >= 50),
                    known("amount = 7.5", id -> id % 100 == 7),
                    known("ratio < -50", id -> id % 100 >= 50),
                    known("price > 50.00", id -> id > 11_000),
                    known("wide < -5000", id -> id < 1000),
                    known("paid = true", id -> id % 2 == 0),
                    known("code = 'c3'", id -> id % 10 == 3),
                    known("code > 'c7'", id -> id % 10 > 7),
                    known("code IN ('c1', 'x')", id -> id % 10 == 1),
                    known("city = '上海'", id -> id % 4 == 2),
                    known("city = 'Aachen'", id -> id % 4 == 0),
                    known("note = 'm'", id -> id != 5 && id != 11_001),
                    known("note > 'y'", id -> id == 5),
                    known("note < 'b'", id -> id == 11_001),
                    known("note = '" + "z".repeat(2000) + "'", id -> id == 5),
                    known("note IS NOT NULL", id -> true),
                    known("sold_on >= DATE '2024-04-30'", id -> id == ORDER_ROWS),
                    known("sold_at > TIMESTAMP '2024-01-09 07:00:00'", id -> id >= 11_940),
                    known("sold_at < TIMESTAMP '2024-01-01 00:30:00'", id -> id < 30),
                    known("sold_at = TIMESTAMP '2024-01-09 08:00:00.000123'", id -> id == ORDER_ROWS),
                    known("sold_at IS NOT NULL", id -> true),
                    new Filter("amount IS NULL", Sample::isNull),
                    new Filter("code IS NULL", Sample::isNull),
                    new Filter("city IS NULL", Sample::isNull),
                    new Filter("note IS NULL", Sample::isNull),
                    new Filter("unused IS NULL", id -> true),
                    new Filter("unused = 'x'", id -> false)));

    /** The first day is MySQL's lowest, and a common stand-in for "unknown". */
    private static final List<LocalDate> OLD_DAYS = List.of(
            LocalDate.of(1000, 1, 1), LocalDate.of(1582, 10, 4), LocalDate.of(1899, 12, 31), LocalDate.of(9999, 12, 31));

    static final Sample TIMES = new Sample(
            "times",
            OLD_DAYS.size(),
            List.of(new Column("born_at", "timestamp", id -> OLD_DAYS.get(id - 1).atTime(12, 30))),
            List.of());

    static final Sample DAYS = new Sample(
            "days",
            OLD_DAYS.size(),
            List.of(new Column("born_on", "date", id -> OLD_DAYS.get(id - 1))),
            List.of(
                    new Filter("born_on = DATE '1000-01-01'", id -> id == 1),
                    new Filter("born_on > DATE '1600-01-01'", id -> id > 2)));

    private static final List<String> LINES = List.of("one\ntwo", "one\r\ntwo", "back\\nslash", "tab\tand\u0001");

    static final Sample BREAKS =
            new Sample("breaks", LINES.size(), List.of(new Column("body", "string", id -> LINES.get(id - 1))), List.of());

    static final List<Sample> ALL = List.of(ORDERS, DAYS, TIMES, BREAKS);

    private static boolean isNull(int id) {
        return id % 7 == 0;
    }

    private static Column nullable(String name, String type, IntFunction<Object> value) {
        return new Column(name, type, id -> isNull(id) ? null : value.apply(id));
    }

    /** A filter that no NULL passes. */
    private static Filter known(String sql, IntPredicate matches) {
        return new Filter(sql, id -> !isNull(id) && matches.test(id));
    }
}
