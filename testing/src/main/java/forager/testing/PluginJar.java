package forager.testing;

import static org.assertj.core.api.Assertions.assertThat;

import forager.core.source.Connector;
import forager.core.transform.TransformFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Builds a jar that is on no class path, with a connector for {@code numbers:} and the transforms {@code upper} and {@code reshape}. */
public final class PluginJar {
    private static final Path SOURCES = Project.path("examples/plugin");

    private PluginJar() {}

    public static Path build(Path folder) throws IOException {
        Path classes = compile(
                folder.resolve("classes"),
                Stream.of("NumbersConnector", "Upper", "Reshape").map(name -> SOURCES.resolve(name + ".java")));
        Path services = Files.createDirectories(classes.resolve("META-INF/services"));
        Files.writeString(services.resolve(Connector.class.getName()), "acme.NumbersConnector");
        Files.writeString(services.resolve(TransformFactory.class.getName()), "acme.Upper\nacme.Reshape");
        return pack(classes, folder.resolve("acme.jar"));
    }

    /** Another, with the HiveQL functions in {@code acme.Functions}. */
    public static Path ofFunctions(Path folder) throws IOException {
        Path classes = compile(folder.resolve("function-classes"), Stream.of(Truth.path("scripts/Functions.java")));
        Files.delete(classes.resolve("acme/Functions$Library.class"));
        return pack(classes, folder.resolve("functions.jar"));
    }

    /** One with the function {@code Version}, which gives this number. It takes the place of a jar that is there. */
    public static Path ofVersion(Path jar, int number) throws IOException {
        Path folder = Files.createTempDirectory(jar.getParent(), "version");
        Path source = Files.writeString(
                folder.resolve("Version.java"),
                "@SuppressWarnings(\"deprecation\") public class Version extends org.apache.hadoop.hive.ql.exec.UDF { public int evaluate() { return "
                        + number + "; } }");
        return pack(compile(folder.resolve("classes"), Stream.of(source)), jar);
    }

    private static Path compile(Path classes, Stream<Path> sources) throws IOException {
        String[] arguments = Stream.concat(
                        Stream.of(
                                "-proc:none",
                                "-d",
                                Files.createDirectory(classes).toString()),
                        sources.map(Path::toString))
                .toArray(String[]::new);
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments))
                .isZero();
        return classes;
    }

    private static Path pack(Path classes, Path jar) {
        assertThat(java.util.spi.ToolProvider.findFirst("jar")
                        .orElseThrow()
                        .run(System.out, System.err, "cf", jar.toString(), "-C", classes.toString(), "."))
                .isZero();
        return jar;
    }
}
