package forager.compat;

import forager.core.batch.LongVector;
import forager.core.batch.Vector;
import forager.core.source.SourceColumn;
import forager.core.source.SourceSpec;
import forager.core.source.SourceTable;
import forager.core.transform.Conversion;
import forager.core.transform.TransformedTable;
import forager.core.type.Column;
import forager.core.type.HiveType;
import forager.core.value.ValueParser;
import forager.core.value.Values;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A table as a tool sees it that reads with {@code SELECT *} and passes on what the JDBC driver gives. */
public abstract class JdbcClientTable extends TransformedTable {
    /** What such a tool asks of the source. */
    public static final Set<SourceSpec.Option> READ_OPTIONS = Set.of(
            SourceSpec.Option.SPLIT_BY_IS_A_HINT,
            SourceSpec.Option.ZERO_DATES_AS_NULL,
            SourceSpec.Option.DOUBLES_AS_SHOWN);

    private static final int SECONDS_LENGTH = "2000-01-01 00:00:00".length();

    private final List<String> named;
    private final String noFraction;

    /**
     * @param named the job's columns. An invisible column is read only if it is among them
     * @param noFraction what follows the seconds of a time that has no fraction
     */
    protected JdbcClientTable(SourceTable input, List<String> named, String noFraction) {
        super(input);
        this.named = named;
        this.noFraction = noFraction;
    }

    /** The type that the tool gives to a column of the source. */
    protected abstract HiveType typeOf(Column own);

    /** How the tool makes a value of the wanted type, or null if it does so as Forager does. */
    protected abstract @Nullable Conversion conversion(SourceColumn source, HiveType own, HiveType wanted);

    @Override
    protected final Optional<Conversion> conversion(Column wanted) {
        List<Column> offered = input.columns();
        HiveType own = offered.get(Column.indexOf(offered, wanted.name())).type();
        if (column(wanted.name()).is(SourceColumn.Trait.INSTANT)
                && own.equals(HiveType.TIMESTAMP)
                && wanted.type().isText()) {
            // A server's own text for an instant may end in an offset, which the tools never wrote.
            ValueParser next = ValueParser.of(wanted.type());
            return Optional.of(new Conversion(
                    own, (in, row, out) -> next.parse(withoutTrailingZeros(Values.describe(own, in, row)), out)));
        }
        return own.isTime() && wanted.type().isText()
                ? Optional.of(Conversion.ofText(wanted.type(), this::withoutTrailingZeros))
                : Optional.ofNullable(conversion(column(wanted.name()), own, wanted.type()));
    }

    @Override
    public final List<Column> columns() {
        return input.columns().stream()
                .filter(own -> !column(own.name()).is(SourceColumn.Trait.HIDDEN)
                        || named.stream().anyMatch(own.name()::equalsIgnoreCase))
                // The tools know no arrays, and can take one only as the driver's text.
                .map(own ->
                        new Column(own.name(), own.type().isNested() ? HiveType.STRING : typeOf(own), own.comment()))
                .toList();
    }

    /** The tools pass on the digits of a number, whatever its scale. */
    @Override
    public final Optional<String> unmappedType(String name) {
        return column(name).is(SourceColumn.Trait.ANY_NUMBER) ? Optional.empty() : super.unmappedType(name);
    }

    /** A value that the tool's type cannot hold exactly makes a bad row. */
    @Override
    protected final boolean isOneToOne(Column column) {
        return true;
    }

    /** The tools gave the digits in whatever zone the server or Java had, so there is no zone to record. */
    @Override
    public final Map<String, String> properties(List<Column> read) {
        return Map.of();
    }

    private String withoutTrailingZeros(String time) {
        if (time.length() < SECONDS_LENGTH) {
            return time;
        }
        int end = time.length();
        while (end > SECONDS_LENGTH && (time.charAt(end - 1) == '0' || time.charAt(end - 1) == '.')) {
            end--;
        }
        return time.substring(0, end) + (end == SECONDS_LENGTH ? noFraction : "");
    }

    protected static String shortestDigits(Vector floats, int row) {
        return Float.toString((float) ((LongVector) floats).getDouble(row));
    }
}
