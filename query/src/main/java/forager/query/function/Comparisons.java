package forager.query.function;

import forager.core.Lists;
import forager.query.function.Expr.Constant;
import forager.query.function.Expr.Field;
import forager.query.parse.ParsedStatement;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hadoop.hive.serde2.io.ByteWritable;
import org.apache.hadoop.hive.serde2.io.HiveDecimalWritable;
import org.apache.hadoop.hive.serde2.io.ShortWritable;
import org.apache.hadoop.hive.serde2.typeinfo.BaseCharTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.CharTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.DecimalTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.StructTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;

/** Brings the two sides of a comparison to one type, by the rules of Hive's planner. */
public final class Comparisons {
    public static final Set<String> OPERATORS = Set.of("=", "!=", "<", "<=", ">", ">=", "<=>");

    private static final Pattern SUFFIX = Pattern.compile("(?<=[\\d.])[LSYDFlsydf]$");

    private Comparisons() {}

    static Expr compare(String operator, Expr left, Expr right) throws HiveException {
        Calls.typed(operator, List.of(left, right));
        if (TypeInfoUtils.isConversionLossy(left.type(), right.type())
                && HiveConf.StrictChecks.checkTypeSafety(SessionState.get().getConf()) != null) {
            throw new SemanticException("Comparing " + left.type() + " with " + right.type()
                    + " can lose digits. Cast one side, or SET hive.strict.checks.type.safety=false.");
        }
        Expr first = asTypeOf(right, left).orElse(left);
        Expr second = asTypeOf(left, right).orElse(right);
        return Calls.plain(operator, aligned(List.of(first, second)));
    }

    static Expr between(Expr value, Expr low, Expr high) throws HiveException {
        checkRepeatable(value);
        Calls.typed("between", List.of(Constant.FALSE, value, low, high));
        List<Expr> all = aligned(List.of(value, low, high));
        return Calls.of(
                "and", Calls.plain(">=", all.subList(0, 2)), Calls.plain("<=", List.of(all.get(0), all.get(2))));
    }

    static Expr in(Expr value, List<Expr> choices) throws HiveException {
        checkRepeatable(value);
        if (value.isCall("struct")) {
            return Calls.of("or", Lists.map(choices, choice -> sameRow(value.args(), choice)));
        }
        Map<String, List<Expr>> byType = new LinkedHashMap<>();
        for (Expr choice : choices) {
            // Hive drops a constant that the column's type cannot hold.
            asTypeOf(value, choice)
                    .ifPresent(kept -> byType.computeIfAbsent(
                                    kept.type().getTypeName(), type -> new ArrayList<>(List.of(value)))
                            .add(kept));
        }
        List<Expr> tests = Lists.map(byType.values(), operands -> Calls.plain("in", aligned(operands)));
        return tests.isEmpty() ? Constant.FALSE : Calls.of("or", tests);
    }

    private static void checkRepeatable(Expr value) {
        if (value.isHuge()) {
            throw ParsedStatement.tooDeep();
        }
    }

    private static Expr sameRow(List<Expr> cells, Expr row) throws HiveException {
        if (!(row.type() instanceof StructTypeInfo struct)
                || struct.getAllStructFieldNames().size() != cells.size()) {
            throw new SemanticException("Each choice of this IN needs " + cells.size() + " values.");
        }
        List<Expr> tests = new ArrayList<>();
        for (int i = 0; i < cells.size(); i++) {
            Expr cell = cells.get(i);
            Expr other = row.isCall("struct")
                    ? row.args().get(i)
                    : Calls.member(row, struct.getAllStructFieldNames().get(i));
            tests.add(Calls.plain(
                    "=", aligned(List.of(cell, asTypeOf(cell, other).orElse(new Constant(cell.type(), null))))));
        }
        return Calls.of("and", tests);
    }

    /** Casts the operands to the type in which Hive compares them. Decimals keep their own digits. */
    public static List<Expr> aligned(List<Expr> operands) throws HiveException {
        refuseBinaryBesideOthers(operands);
        TypeInfo common = operands.get(0).type();
        for (Expr operand : operands) {
            TypeInfo next = FunctionRegistry.getCommonClassForComparison(common, operand.type());
            if (next == null) {
                return operands;
            }
            common = next;
        }
        TypeInfo type = common;
        return Lists.map(
                operands,
                operand -> Types.kind(operand.type()) == Types.kind(type) ? operand : Calls.cast(operand, type));
    }

    /** Hive would compare both sides as doubles, and then fail on the first binary value. */
    private static void refuseBinaryBesideOthers(List<Expr> operands) throws SemanticException {
        List<TypeInfo> types = Types.of(operands);
        for (TypeInfo other : types.contains(TypeInfoFactory.binaryTypeInfo) ? types : List.<TypeInfo>of()) {
            if (!other.equals(TypeInfoFactory.binaryTypeInfo) && !other.equals(Types.VOID)) {
                throw new SemanticException("Hive cannot compare binary with " + other
                        + ". Cast one side, as in CAST(name AS STRING) or CAST('text' AS BINARY).");
            }
        }
    }

    /** A constant beside a column is read as the column's type. Empty if that type cannot hold it. */
    private static Optional<Expr> asTypeOf(Expr column, Expr other) throws HiveException {
        TypeInfo type = column.type();
        if (!(column instanceof Field) || !(other instanceof Constant constant) || Types.isNested(type)) {
            return Optional.of(other);
        }
        if (constant.value() == null) {
            return Optional.of(new Constant(type, null));
        }
        String text = constant.value().toString();
        if (type instanceof BaseCharTypeInfo bounded && other.type().equals(Types.STRING)) {
            String kept = type instanceof CharTypeInfo ? text.stripTrailing() : text;
            boolean fits = kept.codePointCount(0, kept.length()) <= bounded.getLength();
            return fits ? Optional.of(Calls.cast(other, type)) : Optional.empty();
        }
        if (!Types.isNumber(type) || !(Types.isNumber(other.type()) || Types.isText(other.type()))) {
            return Optional.of(other);
        }
        return number(SUFFIX.matcher(text).replaceFirst(""), type);
    }

    private static Optional<Expr> number(String text, TypeInfo type) throws HiveException {
        try {
            BigDecimal number = new BigDecimal(text);
            if (Types.bits(type) > 0
                    && BigInteger.valueOf(number.longValueExact()).bitLength() >= Types.bits(type)) {
                return Optional.empty();
            }
            if (type instanceof DecimalTypeInfo) {
                return Optional.ofNullable(HiveDecimal.create(text)).map(Comparisons::decimal);
            }
            return Optional.of(
                    Types.bits(type) > 0
                            ? integer(number.longValueExact(), type)
                            : Calls.cast(Constant.of(text), type));
        } catch (NumberFormatException | ArithmeticException notOfThatType) {
            return Optional.empty();
        }
    }

    /** What a cast of its digits would give, without the cost of finding Hive's function by reflection. */
    private static Expr integer(long number, TypeInfo type) {
        Object value = switch (Types.kind(type)) {
            case BYTE -> new ByteWritable((byte) number);
            case SHORT -> new ShortWritable((short) number);
            case INT -> new IntWritable((int) number);
            default -> new LongWritable(number);
        };
        return new Constant(type, value, /* computed= */ true);
    }

    /** A constant of the smallest decimal type that holds the number, which is given by its text. */
    public static Expr decimal(Object number) {
        HiveDecimal value = HiveDecimal.create(number.toString());
        return new Constant(
                TypeInfoFactory.getDecimalTypeInfo(Math.max(1, value.precision()), value.scale()),
                new HiveDecimalWritable(value));
    }
}
