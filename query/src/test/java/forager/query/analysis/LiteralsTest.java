package forager.query.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import forager.core.ForagerException;
import forager.query.function.Expr.Constant;
import java.util.List;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.ql.parse.type.ExprNodeTypeCheck;
import org.apache.hadoop.hive.ql.parse.type.TypeCheckCtx;
import org.apache.hadoop.hive.ql.plan.ExprNodeConstantDesc;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LiteralsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "0",
                "007",
                "999999999",
                "0000000001",
                "2147483647",
                "2147483648",
                "1e2",
                "1.",
                "1.50",
                "12Y",
                "''",
                "'a\\tb\\%\\101\\u00e9'",
                "\"it's\"",
                "'😀\\0'",
                "'\\ud800'"
            })
    void aLiteralIsWhatHiveMakesOfIt(String text) throws SemanticException {
        RowExpression literal = RowExpression.parse(text, ForagerException::invalid);
        ExprNodeConstantDesc hives =
                (ExprNodeConstantDesc) ExprNodeTypeCheck.genExprNode(literal.root(), new TypeCheckCtx(null))
                        .get(literal.root());

        assertThat(literal.analyse(List.of()))
                .isEqualTo(new Constant(
                        hives.getTypeInfo(), hives.getWritableObjectInspector().getWritableConstantValue()));
    }
}
