package forager.cli.sqoop;

import static org.assertj.core.api.Assertions.assertThat;

import forager.cli.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CodegenTest extends WithSqoop {
    private void text(String name, String... lines) throws IOException {
        Files.write(Files.createDirectories(folder.resolve(name)).resolve("part-0"), List.of(lines));
    }

    private Outcome merge(String flags) {
        return Outcome.of(
                env(),
                words("merge --new-data DIR/new --onto DIR/old --target-dir DIR/out --merge-key id " + flags)
                        .toArray());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            --table k                                               | k           | ,
            --table k --class-name a.Row --fields-terminated-by ;   | a.Row       | ;
            --table t --columns name,id                             | t           | ,
            --query 'SELECT name, id FROM t WHERE $CONDITIONS'      | QueryResult | ,
            """)
    void itsJarNamesTheFieldsOfTextMadeElsewhere(String flags, String name, String delimiter) throws IOException {
        db.execute("CREATE TABLE k (Name TEXT, Id INT)");
        text("old", "a" + delimiter + "1", "b" + delimiter + "2");
        text("new", "c" + delimiter + "2", "a" + delimiter + "3");

        sqoop("codegen --bindir DIR/bin " + flags).succeeded();
        merge("--jar-file DIR/bin/" + name + ".jar --class-name " + name).succeeded();

        assertThat(lines("out")).map(line -> line.replace(delimiter, " ")).containsExactly("a 1", "a 3", "c 2");
    }

    @Test
    void anExportTakesItsDelimitersAndTheLatestCodegenCounts() throws IOException {
        db.execute("CREATE TABLE k (id INT, m DECIMAL(10,2))");
        text("in", "1;4321.990005493164", "2;-");
        sqoop("codegen --table k --bindir DIR --fields-terminated-by : --escaped-by 1")
                .succeeded();
        assertThat(sqoop("codegen --table k --bindir DIR --fields-terminated-by ; --input-null-non-string -")
                        .succeeded()
                        .err())
                .contains("Writing jar file: " + folder.resolve("k.jar"));

        sqoop("export --table k --export-dir DIR/in --jar-file DIR/k.jar --class-name k")
                .succeeded();

        assertThat(db.rows("SELECT IFNULL(m, 'none') FROM k ORDER BY id"))
                .containsExactly(List.of("4321.99"), List.of("none"));
    }

    @Test
    void aWrongTableOrJarIsNamed() throws IOException {
        text("old", "1");
        text("new", "1");
        sqoop("codegen --table nothing --bindir DIR").failedWith(2, "no table");
        sqoop("codegen --table t --class-name ../t --bindir DIR/bin").failedWith(2, "cannot name a file");
        Path other = Files.writeString(folder.resolve("t.jar"), "no jar");
        sqoop("codegen --table t --bindir DIR").failedWith(1, "t.jar");
        assertThat(other).hasContent("no jar");
        merge("--jar-file DIR/t.jar --class-name t").failedWith(2, "is not a jar that");
    }
}
