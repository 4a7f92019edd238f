package forager.query.function;

import static forager.query.function.FastPath.UNKNOWN;
import static forager.query.function.TimeOperand.SECONDS_PER_DAY;

import forager.core.value.EpochDays;
import forager.query.function.BareTime.Form;
import forager.query.function.Expr.Call;
import forager.query.function.Expr.Constant;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hadoop.hive.serde2.io.DoubleWritable;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;

/** The {@link FastPath}s of the functions of dates and times. They leave the hours around a change of the clocks to Hive. */
final class TimePaths {
    private static final String PLAIN_PATTERN = "yyyy-MM-dd HH:mm:ss";

    private TimePaths() {}

    static Optional<FastPath> of(Call call, ObjectInspector[] types, Routine.Bound hive) {
        return switch (call.name()) {
            case "date_format" -> pattern(call).flatMap(pattern -> withTime(types, time -> formatting(time, pattern)));
            case "from_unixtime" -> pattern(call).map(TimePaths::fromSeconds);
            case "to_unix_timestamp" -> toSeconds(call, types);
            case "from_utc_timestamp" -> withZone(call, types, TimePaths::fromUtc);
            case "to_utc_timestamp" -> withZone(call, types, TimePaths::toUtc);
            case "datediff" -> withTimes(types, TimePaths::days);
            case "months_between" -> types.length == 2 ? withTimes(types, TimePaths::months) : Optional.empty();
            case "date_add" -> withTime(types, time -> plusDays(time, 1));
            case "date_sub" -> withTime(types, time -> plusDays(time, -1));
            case "cast" -> cast(call, types);
            case "to_date" -> withTime(types, TimePaths::toDate);
            case "hour" -> withTime(types, time -> partOfDay(time, 3600));
            case "minute" -> withTime(types, time -> partOfDay(time, 60));
            case "second" -> withTime(types, time -> partOfDay(time, 1));
            case "year", "quarter", "month", "day", "weekofyear", "dayofweek", "last_day", "next_day", "trunc" ->
                byDay(call, types, hive);
            // A third argument is a pattern, which may show the time.
            case "add_months" -> types.length == 2 ? byDay(call, types, hive) : Optional.empty();
            default -> Optional.empty();
        };
    }

    private static Optional<FastPath> withTime(ObjectInspector[] types, Function<TimeOperand, FastPath> path) {
        return TimeOperand.of(types[0]).map(path);
    }

    private static Optional<FastPath> withTimes(
            ObjectInspector[] types, BiFunction<TimeOperand, TimeOperand, FastPath> path) {
        return TimeOperand.of(types[0]).flatMap(end -> TimeOperand.of(types[1]).map(start -> path.apply(end, start)));
    }

    private static Optional<FastPath> withZone(
            Call call, ObjectInspector[] types, BiFunction<TimeOperand, ZoneSpans, FastPath> path) {
        try {
            return Operands.constantText(call, 1)
                    .map(name -> new ZoneSpans(ZoneId.of(name, ZoneId.SHORT_IDS)))
                    .flatMap(zone -> withTime(types, time -> path.apply(time, zone)));
        } catch (DateTimeException e) {
            return Optional.empty();
        }
    }

    private static ZoneSpans sessionZone() {
        return new ZoneSpans(SessionState.getSessionConf().getLocalTimeZone());
    }

    /** The older formatter has a calendar of its own, and other resolver styles accept other texts. */
    private static boolean hasUsualFormatter() {
        HiveConf conf = SessionState.getSessionConf();
        return conf.getVar(HiveConf.ConfVars.HIVE_DATETIME_FORMATTER).equalsIgnoreCase("DATETIME")
                && conf.getVar(HiveConf.ConfVars.HIVE_DATETIME_RESOLVER_STYLE).equalsIgnoreCase("SMART");
    }

    private static Optional<TimePattern> pattern(Call call) {
        return (call.args().size() == 1 ? Optional.of(PLAIN_PATTERN) : Operands.constantText(call, 1))
                .filter(unused -> hasUsualFormatter())
                .flatMap(TimePattern::of);
    }

    private static FastPath formatting(TimeOperand time, TimePattern pattern) {
        ZoneSpans zone = sessionZone();
        return args ->
                time.read(args[0]) && zone.ofLocal(time.second) != ZoneSpans.CHANGING ? pattern.format(time) : UNKNOWN;
    }

    private static FastPath fromSeconds(TimePattern pattern) {
        ZoneSpans zone = sessionZone();
        TimeOperand time = new TimeOperand();
        return args -> {
            Object value = args[0].get();
            long second = value instanceof LongWritable wide
                    ? wide.get()
                    : value instanceof IntWritable narrow ? narrow.get() : Long.MIN_VALUE;
            return time.set(second, 0) && time.shift(zone.at(second).offset()) ? pattern.format(time) : UNKNOWN;
        };
    }

    private static Optional<FastPath> toSeconds(Call call, ObjectInspector[] types) {
        ZoneSpans zone = sessionZone();
        LongWritable out = new LongWritable();
        if (types.length == 1 && !Types.isText(call.args().get(0).type())) {
            return withTime(types, time -> args -> time.read(args[0]) ? seconds(time, zone, out) : UNKNOWN);
        }
        TimeOperand time = new TimeOperand();
        return pattern(call)
                .filter(TimePattern::canParse)
                .flatMap(pattern -> Operands.text(types[0]).map(texts -> args -> {
                    Text text = texts.read(args[0]);
                    return text != null && pattern.parse(text, time) ? seconds(time, zone, out) : UNKNOWN;
                }));
    }

    private static Object seconds(TimeOperand time, ZoneSpans zone, LongWritable out) {
        int offset = zone.ofLocal(time.second);
        out.set(time.second - offset);
        return offset == ZoneSpans.CHANGING ? UNKNOWN : out;
    }

    private static FastPath fromUtc(TimeOperand time, ZoneSpans zone) {
        BareTime out = new BareTime(Form.TIMESTAMP);
        return args -> time.read(args[0]) && time.shift(zone.at(time.second).offset())
                ? out.set(time.second, time.nanos)
                : UNKNOWN;
    }

    private static FastPath toUtc(TimeOperand time, ZoneSpans zone) {
        BareTime out = new BareTime(Form.TIMESTAMP);
        return args -> {
            int offset = time.read(args[0]) ? zone.ofLocal(time.second) : ZoneSpans.CHANGING;
            return offset != ZoneSpans.CHANGING && time.shift(-offset) ? out.set(time.second, time.nanos) : UNKNOWN;
        };
    }

    private static FastPath days(TimeOperand end, TimeOperand start) {
        IntWritable out = new IntWritable();
        return args -> {
            if (!end.read(args[0]) || !start.read(args[1])) {
                return UNKNOWN;
            }
            out.set(end.day() - start.day());
            return out;
        };
    }

    /** Hive counts the rest in months of 31 days, to eight places. Within three centuries, no result lies near a half. */
    private static FastPath months(TimeOperand end, TimeOperand start) {
        DoubleWritable out = new DoubleWritable();
        return args -> {
            if (!end.read(args[0]) || !start.read(args[1])) {
                return UNKNOWN;
            }
            int last = EpochDays.toDate(end.day());
            int first = EpochDays.toDate(start.day());
            int months = (EpochDays.year(last) - EpochDays.year(first)) * 12
                    + EpochDays.month(last)
                    - EpochDays.month(first);
            if (Math.abs(months) > 3600 || Math.min(EpochDays.year(last), EpochDays.year(first)) < 1600) {
                return UNKNOWN;
            }
            int days = EpochDays.dayOfMonth(last) - EpochDays.dayOfMonth(first);
            int seconds = days * SECONDS_PER_DAY + end.secondOfDay() - start.secondOfDay();
            boolean whole = days == 0 || (endsMonth(end) && endsMonth(start));
            out.set(Math.round((months + (whole ? 0 : seconds / (31.0 * SECONDS_PER_DAY))) * 1e8) / 1e8);
            return out;
        };
    }

    private static boolean endsMonth(TimeOperand time) {
        return EpochDays.dayOfMonth(EpochDays.toDate(time.day() + 1)) == 1;
    }

    private static FastPath plusDays(TimeOperand time, int sign) {
        BareTime out = new BareTime(Form.DATE_WRITABLE);
        return args -> time.read(args[0]) && args[1].get() instanceof IntWritable days
                ? out.setDay(time.day() + sign * days.get())
                : UNKNOWN;
    }

    private static FastPath toDate(TimeOperand time) {
        BareTime out = new BareTime(Form.DATE_WRITABLE);
        return args -> time.read(args[0]) ? out.setDay(time.day()) : UNKNOWN;
    }

    private static FastPath partOfDay(TimeOperand time, int seconds) {
        IntWritable out = new IntWritable();
        return args -> {
            if (!time.read(args[0])) {
                return UNKNOWN;
            }
            out.set(time.secondOfDay() / seconds % 60);
            return out;
        };
    }

    private static Optional<FastPath> cast(Call call, ObjectInspector[] types) {
        if (call.type().equals(Types.DATE)) {
            return withTime(types, TimePaths::toDate);
        }
        if (call.type().equals(Types.TIMESTAMP)) {
            BareTime out = new BareTime(Form.TIMESTAMP_WRITABLE);
            return withTime(types, time -> args -> time.read(args[0]) ? out.set(time.second, time.nanos) : UNKNOWN);
        }
        if (!call.type().equals(Types.STRING) || !call.args().get(0).type().equals(Types.TIMESTAMP)) {
            return Optional.empty();
        }
        TimePattern pattern = TimePattern.of(PLAIN_PATTERN).orElseThrow();
        return withTime(types, time -> args -> time.read(args[0]) && time.nanos == 0 ? pattern.format(time) : UNKNOWN);
    }

    /** These functions ignore the time of day, so Hive is asked once for each day. */
    private static Optional<FastPath> byDay(Call call, ObjectInspector[] types, Routine.Bound hive) {
        if (call.args().get(0).type().equals(Types.DATE)
                || !call.args().stream().skip(1).allMatch(Constant.class::isInstance)) {
            return Optional.empty();
        }
        Memo memo = new Memo(hive.body());
        return withTime(types, time -> args -> time.read(args[0]) ? memo.ofNumber(time.day(), args) : UNKNOWN);
    }
}
