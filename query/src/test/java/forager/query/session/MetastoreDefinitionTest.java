package forager.query.session;

import static org.assertj.core.api.Assertions.assertThat;

import forager.query.context.SessionOptions;
import forager.testing.Hive;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetastoreDefinitionTest extends DefinitionContract {
    @TempDir
    static Path hiveFolder;

    static Hive.Metastore metastore;

    @BeforeAll
    static void start() {
        metastore = Hive.metastore(hiveFolder);
    }

    @AfterAll
    static void stop() {
        metastore.close();
    }

    @Override
    @BeforeEach
    void open() {
        sql = new Console(folder, metastore.uri(), new SessionOptions(256 << 20, folder, Map.of(), false));
    }

    @Test
    void tablesCanBeReadWithoutAWarehouseOfForagers() {
        sql.run("create database lone; create table lone.t partitioned by (p) as select 1 n, 2 p");
        try (Console other =
                new Console(folder.resolve("other"), metastore.uri(), SessionOptions.readOnly(256 << 20))) {
            assertThat(other.run("select * from lone.t")).containsExactly("1\t2");
            assertThat(other.warehouse).doesNotExist();
        }
    }
}
