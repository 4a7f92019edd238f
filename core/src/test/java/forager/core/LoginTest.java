package forager.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LoginTest {
    @Test
    void passwordThatADriverCannotDecodeIsNotQuoted() {
        Throwable fault = catchThrowable(() -> URLDecoder.decode("top%s3c", StandardCharsets.UTF_8));

        assertThat(SqlFailure.of(new SQLException(fault)).reason())
                .contains("%25")
                .doesNotContain("s3");
    }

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

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
    oracle:thin:scott/s3c@h:1521:orcl                  | oracle:thin:@h:1521:orcl   | s3c
    oracle:thin:scott/"s3c@/?;"@//h:1521/svc           | oracle:thin:@//h:1521/svc  | "s3c@/?;"
    oracle:thin:scott/a@s3c@//h/svc                    | oracle:thin:@//h/svc       | a@s3c
    oracle:thin:@//h/svc?wallet_password=s3c@&x=1      | oracle:thin:@//h/svc       | s3c@
    sqlserver://h:1433;user=u@corp;password=a@s3c/?;x=1 | sqlserver://h:1433        | a@s3c/?
    sqlserver://h;Password={s;}}3c};x=1                | sqlserver://h              | {s;}}3c}
    db2://h:50000/db:user=u;password=s3c;              | db2://h:50000/db           | s3c
    h2:tcp://h/db;USER=u;PASSWORD=s\\;3c;X=1           | h2:tcp://h/db              | s\\;3c
    hive2://h/db;principal=hive/h@REALM;password=s3c   | hive2://h/db               | s3c
    other://h:1;PWD=a@s3c                              | other://h:1                | a@s3c
    other://h/db?token=s3c&x=1                         | other://h/db               | s3c
    """)
    void otherDriversPasswordsAreFoundAndLeftOut(String rest, String address, String password) {
        assertThat(new Login("jdbc:" + rest, null, Secret.NONE).address()).isEqualTo("jdbc:" + address);
        assertThat(UrlPasswords.in("jdbc:" + rest)).containsExactly(password);
    }
}
