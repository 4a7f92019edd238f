package forager.connectors.mysql.binlog.rows;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** The event that precedes a statement's row events, and says how the columns of their table are stored. */
public final class TableMap {
    private static final int ID_BYTES = 6;
    private static final int FLAG_BYTES = 2;

    /**
     * @param size the most bytes of a string, the bytes of a blob's length or of an enum or set, the bits of a BIT, or a decimal's precision
     * @param scale the digits after the point, of a decimal or of seconds
     */
    record Field(FieldType type, int size, int scale) {}

    private final String database;
    private final String table;
    private final byte[] columns;

    private TableMap(ByteReader event) {
        event.skip(ID_BYTES + FLAG_BYTES);
        database = name(event);
        table = name(event);
        columns = Arrays.copyOfRange(event.bytes, event.at, event.end);
    }

    /** Takes the event's body: what lies between its common header and its checksum. It keeps no reference to the array. */
    public static TableMap parse(byte[] bytes, int from, int to) {
        return new TableMap(new ByteReader(bytes, from, to));
    }

    private static String name(ByteReader event) {
        String name = event.text(event.number(1));
        event.skip(1);
        return name;
    }

    public String database() {
        return database;
    }

    public String table() {
        return table;
    }

    /** Whether both describe their columns alike, so that one {@link RowImages} serves both. */
    public boolean hasColumnsOf(TableMap other) {
        return Arrays.equals(columns, other.columns);
    }

    /** Empty if a column has an unknown type. Only the maps of captured tables are read this far. */
    Optional<List<Field>> fields() {
        ByteReader event = new ByteReader(columns, 0, columns.length);
        ByteReader codes = event.slice(event.packedNumber());
        ByteReader metadata = event.slice(event.packedNumber());
        List<Field> fields = new ArrayList<>();
        while (codes.hasMore()) {
            FieldType type = FieldType.of((int) codes.number(1));
            if (type == null) {
                return Optional.empty();
            }
            fields.add(field(type, (int) metadata.number(type.metadataBytes)));
        }
        return Optional.of(fields);
    }

    private static Field field(FieldType type, int metadata) {
        int first = metadata & 0xFF;
        int second = metadata >> 8;
        return switch (type) {
            case DECIMAL -> new Field(type, first, second);
            case BIT -> new Field(type, second * 8 + first, 0);
            case TIMESTAMP, DATETIME, TIME -> new Field(type, 0, first);
            // The first byte is the real type, which may be ENUM or SET. Two of its bits, inverted, extend the length.
            case CHAR ->
                new Field(
                        Objects.requireNonNullElse(FieldType.of(first | 0x30), type), (~first & 0x30) << 4 | second, 0);
            default -> new Field(type, metadata, 0);
        };
    }
}
