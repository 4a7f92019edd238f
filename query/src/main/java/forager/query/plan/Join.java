package forager.query.plan;

import forager.core.ForagerException;
import forager.core.Lists;
import forager.query.function.Expr;
import forager.query.function.Expr.Constant;
import forager.query.function.Expr.Field;
import forager.query.function.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Joins two plans, and decides which side to hold in memory. A cross join has a null condition. */
public record Join(
        Kind kind, Side left, Side right, @Nullable Expr condition) implements Plan {
    private static final String SMALL_TABLE = "hive.mapjoin.smalltable.filesize";
    private static final long DEFAULT_SMALL_TABLE = 25_000_000;

    public enum Kind {
        INNER,
        LEFT,
        RIGHT,
        FULL,
        SEMI;

        Kind mirrored() {
            return this == LEFT ? RIGHT : this == RIGHT ? LEFT : this;
        }
    }

    /** @param hinted whether a MAPJOIN hint names it */
    public record Side(Plan plan, String name, boolean hinted) {}

    /** @param pinned whether DuckDB should hold the side that is written last, and not choose for itself */
    record Strategy(String text, boolean holdsLeft, boolean pinned, boolean hinted) {}

    @Override
    public String sql(Pushdown pushdown, SqlBuilder builder) {
        return "SELECT * FROM " + from(pushdown, builder);
    }

    /** Joins within joins get no SELECT of their own, since DuckDB reorders only those of one FROM clause. */
    private static String operand(Side side, Pushdown pushdown, SqlBuilder builder) {
        return "("
                + (side.plan() instanceof Join join
                        ? join.from(pushdown, builder)
                        : side.plan().sql(pushdown, builder))
                + ")";
    }

    @Override
    public String from(Pushdown pushdown, SqlBuilder builder) {
        Expr on = condition == null ? Constant.TRUE : condition;
        if (condition == null
                && builder.context.isStrict("cartesian.product")
                && pushdown.hints().stream()
                        .map(Pushdown.Hint::condition)
                        .noneMatch(test -> test.isCall("=") && test.fields().size() > 1)) {
            throw ForagerException.invalid("Strict mode refuses to join " + left.name() + " with " + right.name()
                    + " without a condition. Add one, or SET hive.mapred.mode=nonstrict.");
        }
        Pushdown shared = withEquals(pushdown.reading(List.of(on)), on);
        Pushdown narrowed = switch (kind) {
            case INNER, SEMI -> withEquals(shared.requiring(on), on);
            case LEFT, RIGHT -> withEquals(shared.padded().requiring(on), on);
            case FULL -> shared.padded();
        };
        Pushdown forLeft = kind == Kind.LEFT ? shared : narrowed;
        Pushdown forRight = kind == Kind.RIGHT ? shared : narrowed;
        String first = operand(left, forLeft.joinedWith(right.plan(), forRight), builder);
        String second = operand(right, forRight.joinedWith(left.plan(), forLeft), builder);
        Strategy strategy = strategy(builder);
        builder.joins.add(strategy);
        builder.note("Join " + left.name() + " with " + right.name() + " ("
                + kind.name().toLowerCase(Locale.ROOT) + "): " + strategy.text());
        String sides = strategy.holdsLeft()
                ? second + " " + kind.mirrored() + " JOIN " + first
                : first + " " + kind + " JOIN " + second;
        return sides + " ON " + (condition == null ? "true" : builder.sql(on));
    }

    @Override
    public long bytes(SqlBuilder builder) {
        return left.plan().bytes(builder) + right.plan().bytes(builder);
    }

    /** With a.day = b.day, what is known of one column is known of the other. */
    private Pushdown withEquals(Pushdown pushdown, Expr on) {
        List<Expr> equalities = new ArrayList<>(kind == Kind.FULL ? List.of() : on.conjuncts());
        if (kind == Kind.INNER) {
            pushdown.hints().stream().filter(hint -> !hint.padded()).forEach(hint -> equalities.add(hint.condition()));
        }
        List<Pushdown.Hint> hints = new ArrayList<>(pushdown.hints());
        Map<Field, List<Pushdown.Hint>> byOnlyField = new HashMap<>();
        for (Pushdown.Hint hint : hints) {
            Set<Field> read = hint.condition().fields();
            if (read.size() == 1) {
                byOnlyField
                        .computeIfAbsent(read.iterator().next(), field -> new ArrayList<>())
                        .add(hint);
            }
        }
        for (Expr equality : equalities) {
            if (equality.isCall("=")
                    && equality.args().get(0) instanceof Field a
                    && equality.args().get(1) instanceof Field b
                    && a.type().equals(b.type())
                    && !Types.isFloating(a.type())) {
                hints.addAll(transfer(a, b, byOnlyField));
                hints.addAll(transfer(b, a, byOnlyField));
            }
        }
        return pushdown.withHints(hints);
    }

    /** Adds what is known of one column to what is known of the other, and returns the hints that are new. */
    private List<Pushdown.Hint> transfer(Field from, Field to, Map<Field, List<Pushdown.Hint>> known) {
        if (!known.containsKey(from)) {
            return List.of();
        }
        // After an outer join the two are equal only where neither is NULL.
        boolean outer = kind != Kind.INNER && kind != Kind.SEMI;
        Set<Pushdown.Hint> added = new LinkedHashSet<>(Lists.map(
                known.get(from),
                hint -> new Pushdown.Hint(hint.condition().replace(Map.of(from, to)), hint.padded() || outer)));
        List<Pushdown.Hint> ofOther = known.computeIfAbsent(to, field -> new ArrayList<>());
        ofOther.forEach(added::remove);
        ofOther.addAll(added);
        return List.copyOf(added);
    }

    private Strategy strategy(SqlBuilder builder) {
        long leftBytes = kind == Kind.SEMI ? Long.MAX_VALUE : left.plan().bytes(builder);
        long rightBytes = right.plan().bytes(builder);
        boolean hinted = right.hinted() || (left.hinted() && kind != Kind.SEMI);
        boolean holdsLeft = hinted ? !right.hinted() : leftBytes < rightBytes;
        String held = "map join, " + (holdsLeft ? left : right).name() + " is held in memory";
        if (hinted) {
            return new Strategy(held + " (MAPJOIN hint)", holdsLeft, condition != null, true);
        }
        long size = Math.min(leftBytes, rightBytes);
        if (builder.context.flag("hive.auto.convert.join", true) && size <= smallTable(builder.context)) {
            return new Strategy(held + " (" + size + " bytes in files)", holdsLeft, condition != null, false);
        }
        return new Strategy("common join, partitioned and spilled to disk if it outgrows memory", false, false, false);
    }

    static long smallTable(QueryContext context) {
        try {
            return context.setting(SMALL_TABLE)
                    .map(String::strip)
                    .map(Long::parseLong)
                    .orElse(DEFAULT_SMALL_TABLE);
        } catch (NumberFormatException e) {
            throw ForagerException.invalid(SMALL_TABLE + " must be a number of bytes.");
        }
    }
}
