package forager.query.analysis;

import forager.query.function.Expr;
import forager.query.function.Expr.Constant;
import forager.query.function.Types;
import forager.query.parse.Ast;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.hive.common.type.Timestamp;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.HiveParser;
import org.apache.hadoop.hive.ql.parse.type.ExprNodeTypeCheck;
import org.apache.hadoop.hive.ql.parse.type.TypeCheckCtx;
import org.apache.hadoop.hive.ql.plan.ExprNodeConstantDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hadoop.hive.serde2.io.DateWritableV2;
import org.apache.hadoop.hive.serde2.io.TimestampWritableV2;
import org.apache.hadoop.io.LongWritable;

/** Constants: those that are written, and those that hold for a whole query. */
final class Literals {
    private static final int DIGITS_OF_INT = 9;

    private Literals() {}

    static Expr of(Analysis analysis, ASTNode node) {
        // Hive sets up its whole type checker for each literal, and a list can have thousands.
        if (node.getType() == HiveParser.StringLiteral) {
            return analysis.at(node, () -> Constant.of(Ast.string(node)));
        }
        if (node.getType() == HiveParser.Number
                && node.getText().length() <= DIGITS_OF_INT
                && StringUtils.isNumeric(node.getText())) {
            return Constant.of(Integer.parseInt(node.getText()));
        }
        return byHive(analysis, node);
    }

    private static Expr byHive(Analysis analysis, ASTNode node) {
        return analysis.at(node, () -> {
            ExprNodeDesc typed =
                    ExprNodeTypeCheck.genExprNode(node, new TypeCheckCtx(null)).get(node);
            if (!(typed instanceof ExprNodeConstantDesc constant)) {
                throw analysis.error(node, "A value is needed here.");
            }
            return new Constant(
                    constant.getTypeInfo(),
                    constant.getWritableObjectInspector().getWritableConstantValue());
        });
    }

    /** The value of a function without arguments that asks about the session. */
    static Optional<Expr> ofSession(Analysis analysis, String function) {
        Supplier<LocalDateTime> local = () -> LocalDateTime.ofInstant(
                analysis.started(), SessionState.get().getConf().getLocalTimeZone());
        return Optional.ofNullable(
                switch (function) {
                    case "current_date" ->
                        new Constant(Types.DATE, new DateWritableV2((int)
                                local.get().toLocalDate().toEpochDay()));
                    case "current_timestamp" ->
                        new Constant(
                                Types.TIMESTAMP,
                                new TimestampWritableV2(Timestamp.ofEpochMilli(
                                        local.get().toInstant(ZoneOffset.UTC).toEpochMilli())));
                    case "unix_timestamp" ->
                        new Constant(
                                Types.BIGINT,
                                new LongWritable(analysis.started().getEpochSecond()));
                    case "current_database", "current_schema" ->
                        Constant.of(analysis.context().database());
                    case "current_catalog" -> Constant.of("hive");
                    case "current_user", "logged_in_user" -> Constant.of(System.getProperty("user.name"));
                    default -> null;
                });
    }
}
