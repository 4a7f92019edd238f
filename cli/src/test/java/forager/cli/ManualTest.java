package forager.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import forager.testing.Project;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the manual's links and quoted messages true. {@link RecipesTest} runs its commands. */
class ManualTest {
    private static final Path ROOT = Project.path("").normalize();
    /** The only page that is not packed into the archive. */
    private static final Path README = ROOT.resolve("README.md");

    private static final Path ARCHIVE_README = ROOT.resolve("cli/src/dist/README.md");

    @Test
    void everyLinkLeadsToAFileAndAHeadingInTheCheckoutAndTheArchive() throws IOException {
        List<Path> pages = new ArrayList<>(files(ROOT.resolve("docs"), ".md"));
        pages.addAll(files(ROOT.resolve("examples"), ".md"));
        pages.addAll(List.of(README, ROOT.resolve("CHANGELOG.md"), ARCHIVE_README));
        List<Path> archived = matches("<include>([^<*]+)(?:\\*\\*)?</include>", read(ROOT.resolve("cli/assembly.xml")))
                .map(ROOT::resolve)
                .toList();
        List<String> broken = new ArrayList<>();
        for (Path page : pages) {
            // The archive has its README at the top.
            Path folder = page.equals(ARCHIVE_README) ? ROOT : page.getParent();
            matches("\\]\\((?!https?:)([^)\\s]+)\\)", prose(page)).forEach(link -> {
                String[] parts = link.split("#", 2);
                Path target = parts[0].isEmpty() ? page : folder.resolve(parts[0]);
                if (!Files.exists(target)
                        || (parts.length == 2 && anchors(target).noneMatch(parts[1]::equals))) {
                    broken.add(ROOT.relativize(page) + ": " + link);
                } else if (!page.equals(README) && archived.stream().noneMatch(target.normalize()::startsWith)) {
                    broken.add(ROOT.relativize(page) + ": " + link + " is not in the archive");
                }
            });
        }
        assertThat(broken).isEmpty();
    }

    @Test
    void theReadmeListsEveryPage() throws IOException {
        assertThat(read(README))
                .contains(files(ROOT.resolve("docs"), ".md").stream()
                        .map(page -> "(" + ROOT.relativize(page) + ")")
                        .toList());
    }

    @Test
    void everyMessageUnderTroubleshootingIsInTheSource() throws IOException {
        StringBuilder source = new StringBuilder(read(ROOT.resolve("cli/src/dist/bin/forager")));
        for (String module :
                matches("<module>(.*)</module>", read(ROOT.resolve("pom.xml"))).toList()) {
            Path main = ROOT.resolve(module).resolve("src/main");
            if (Files.isDirectory(main)) {
                source.append(
                        files(main, ".java").stream().map(ManualTest::read).collect(joining()));
            }
        }
        String literals = source.toString().replaceAll("\"\\s+\\+ \"", "");
        Stream<String> pieces = matches("(?m)^\\| \"(.*?)\" \\|", read(ROOT.resolve("docs/troubleshooting.md")))
                .flatMap(message -> Stream.of(message.split("…", 0)))
                .map(String::strip);
        assertThat(pieces.toList())
                .hasSizeGreaterThan(20)
                .filteredOn(piece -> !literals.contains(piece))
                .isEmpty();
    }

    /** As GitHub makes them. */
    private static Stream<String> anchors(Path page) {
        return matches("(?m)^#+ (.*)", prose(page))
                .map(heading -> heading.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'));
    }

    private static String prose(Path page) {
        return read(page).replaceAll("(?ms)^```.*?^```$", "");
    }

    private static Stream<String> matches(String pattern, String text) {
        return Pattern.compile(pattern).matcher(text).results().map(found -> found.group(1));
    }

    private static List<Path> files(Path folder, String ending) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            return paths.filter(path -> path.toString().endsWith(ending)).toList();
        }
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
