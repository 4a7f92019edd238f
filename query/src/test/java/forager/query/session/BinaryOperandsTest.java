package forager.query.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class BinaryOperandsTest extends WithConsole {
    @Test
    void binaryBesideAnotherTypeAsksForACast() {
        sql.run("CREATE TABLE b AS SELECT CAST('text' AS BINARY) x, 'text' s, 1 n");
        for (String test : List.of(
                "x = 'text'",
                "s != x",
                "x > n",
                "x <=> s",
                "x IN ('text', 'a')",
                "x BETWEEN 'a' AND 'z'",
                "CASE x WHEN 'text' THEN true END",
                "nullif(x, s) IS NULL",
                "x IN (SELECT s FROM b)",
                "CAST(x AS INT) = 1",
                "x + 1 = 2",
                "(x, n) IN (('text', 1))")) {
            assertThatThrownBy(() -> sql.run("SELECT 1 FROM b WHERE " + test), test)
                    .hasMessageContaining("binary")
                    .hasMessageNotContaining("Internal error");
        }
        assertThatThrownBy(() -> sql.run("SELECT 1 FROM b l JOIN b r ON l.x = r.s"))
                .hasMessageContaining("Cast one side");
        assertThat(
                        sql.run(
                                "SELECT n FROM b WHERE x = CAST('text' AS BINARY) AND CAST(x AS STRING) = s AND NOT x <=> NULL"))
                .containsExactly("1");
    }
}
