package forager.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LoginTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "u:s3c/ret@h:3306/db",
                "u:s3c?ret@h/db",
                "u:12/s3c@h/db",
                "u:a@b/s3c@h/db",
                "h/db&user=u&password=s3c",
                "h/db;Password=s3c"
            })
    void passwordThatWouldBePrintedBackIsRefused(String rest) {
        assertThatThrownBy(() -> new Login("jdbc:mysql://" + rest, null, Secret.NONE))
                .isInstanceOf(ForagerException.class)
                .hasMessageNotContaining("s3c");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "u:s3c@h:3306/db?x=a@b",
                "h:3306/db?user=u@corp&password=s3c/@",
                "h:3306,i:3306/db?password=s3c@",
                "[::1]:3306/db?password=s3c@",
                "(host=h,password=s3c)/db"
            })
    void addressLeavesThePasswordOut(String rest) {
        assertThat(new Login("jdbc:mysql://" + rest, null, Secret.NONE).address())
                .endsWith("/db")
                .doesNotContain("s3c");
    }
}
