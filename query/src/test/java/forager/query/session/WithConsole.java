package forager.query.session;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

abstract class WithConsole {
    @TempDir
    Path folder;

    Console sql;

    @BeforeEach
    void open() {
        sql = new Console(folder);
    }

    @AfterEach
    void close() {
        sql.close();
    }
}
