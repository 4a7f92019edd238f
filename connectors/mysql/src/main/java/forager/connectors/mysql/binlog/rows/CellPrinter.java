package forager.connectors.mysql.binlog.rows;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import forager.connectors.mysql.CharacterSet;
import forager.connectors.mysql.binlog.rows.LoggedColumn.Flag;
import forager.connectors.mysql.rows.ColumnMapping.Form;
import forager.core.ForagerException;
import forager.core.Lists;
import forager.core.value.ByteBuilder;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongToIntFunction;

/** Makes from a logged value the text that a snapshot selects, except that strings stay in their character set. */
@FunctionalInterface
interface CellPrinter {
    void print(Cell cell, ByteBuilder out);

    static CellPrinter of(LoggedColumn column, Form form, ServerSpelling server) {
        int scale = column.scale();
        return switch (column.type()) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT ->
                ascii(cell -> zerofilled(
                        column.is(Flag.UNSIGNED)
                                ? Long.toUnsignedString(cell.littleEndian())
                                : Long.toString(ByteReader.signed(cell.littleEndian(), cell.length())),
                        column.size()));
            case YEAR ->
                (cell, out) -> out.addDigits(cell.littleEndian() == 0 ? 0 : 1900 + cell.littleEndian(), column.size());
            case BIT -> ascii(cell -> Long.toUnsignedString(cell.bigEndian()));
            case DECIMAL ->
                (cell, out) -> new PackedDecimal(column.size(), scale)
                        .print(cell.bytes, cell.start, column.is(Flag.ZEROFILL), out);
            case FLOAT, DOUBLE -> floating(form, scale, server.signsZero());
            case DATE -> (cell, out) -> PackedTimes.printDate(PackedTimes.dateTime(cell, 0), out);
            case DATETIME -> (cell, out) -> PackedTimes.printDateTime(PackedTimes.dateTime(cell, scale), scale, out);
            case TIME -> (cell, out) -> PackedTimes.printTime(PackedTimes.time(cell, scale), scale, out);
            case TIMESTAMP ->
                form == Form.EPOCH_SECONDS
                        ? ascii(cell -> BigDecimal.valueOf(PackedTimes.epochMicros(cell, scale), 6)
                                .setScale(scale, RoundingMode.DOWN)
                                .toPlainString())
                        : timestamp(scale, server.sessionOffsets());
            // The log leaves out the padding. SELECT does so too, unless the column is binary.
            case CHAR ->
                column.characterSet().equals(CharacterSet.NONE)
                        ? (cell, out) -> out.add(cell.padded(column.size()))
                        : CellPrinter::string;
            case VARCHAR, TEXT, GEOMETRY, VECTOR, UNKNOWN -> CellPrinter::string;
            case ENUM -> label(column);
            case SET -> labels(column);
            case JSON -> json(server.json());
            case UUID -> ascii(cell -> AddressText.uuid(cell.padded(16)));
            case INET4 -> ascii(cell -> AddressText.inet4(cell.padded(4)));
            case INET6 -> ascii(cell -> AddressText.inet6(cell.padded(16)));
        };
    }

    private static CellPrinter ascii(Function<Cell, String> text) {
        return (cell, out) -> out.add(text.apply(cell).getBytes(US_ASCII));
    }

    private static String zerofilled(String digits, int width) {
        return "0".repeat(Math.max(0, width - digits.length())) + digits;
    }

    private static CellPrinter floating(Form form, int scale, boolean signsZero) {
        return ascii(cell -> {
            double value = cell.floating() == 0 && !signsZero ? 0 : cell.floating();
            return switch (form) {
                case FIXED_DECIMALS -> DoubleText.withDecimals(value, scale);
                case SHOWN_NUMBER -> DoubleText.of(Double.parseDouble(DoubleText.withDecimals(value, scale)));
                default -> DoubleText.of(value);
            };
        });
    }

    private static CellPrinter timestamp(int scale, LongToIntFunction offsets) {
        return (cell, out) -> {
            long micros = PackedTimes.epochMicros(cell, scale);
            PackedTimes.printDateTime(
                    micros == 0 ? 0 : PackedTimes.ofEpochMicros(PackedTimes.local(micros, offsets)), scale, out);
        };
    }

    private static void string(Cell cell, ByteBuilder out) {
        if (cell.isCompressed()) {
            CompressedColumn.unpack(cell.reader(), out);
        } else {
            out.add(cell.bytes, cell.start, cell.end);
        }
    }

    /** Labels count from 1. A lenient session stores 0 for a value that is none of them, which reads as empty. */
    private static CellPrinter label(LoggedColumn column) {
        List<byte[]> labels = Lists.map(column.labels(), label -> label.getBytes(ISO_8859_1));
        return (cell, out) -> {
            long index = cell.littleEndian();
            requireKnown(index <= labels.size(), column);
            if (index > 0) {
                out.add(labels.get((int) index - 1));
            }
        };
    }

    private static CellPrinter labels(LoggedColumn column) {
        List<byte[]> labels = Lists.map(column.labels(), label -> label.getBytes(ISO_8859_1));
        byte[] comma = Transcoder.comma(column.characterSet());
        return (cell, out) -> {
            int start = out.size();
            requireKnown(Long.SIZE - Long.numberOfLeadingZeros(cell.littleEndian()) <= labels.size(), column);
            for (long bits = cell.littleEndian(); bits != 0; bits &= bits - 1) {
                if (out.size() > start) {
                    out.add(comma);
                }
                out.add(labels.get(Long.numberOfTrailingZeros(bits)));
            }
        };
    }

    private static void requireKnown(boolean known, LoggedColumn column) {
        if (!known) {
            throw ForagerException.invalid(
                    "The binary log has a label for `" + column.name()
                            + "` that the column did not have, so the table was altered outside the log. Load it again in full.");
        }
    }

    private static CellPrinter json(JsonText printer) {
        return (cell, out) -> {
            Cell changed = cell.changed;
            JsonNode document = JsonNode.of((changed != null ? changed : cell).reader());
            if (changed != null) {
                JsonChanges.apply(document, cell.reader());
            }
            printer.print(document, out);
        };
    }
}
