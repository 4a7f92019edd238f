package forager.connectors.files;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import forager.core.ForagerException;
import forager.core.batch.BadRow;
import forager.core.source.Input;
import forager.core.source.SavedProgress;
import forager.core.source.ScanRequest;
import forager.core.source.SourceScan;
import forager.core.source.SourceSpec;
import forager.core.source.SourceTable;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FileSourceTest {
    @TempDir
    Path folder;

    private Map<String, String> progress = Map.of();

    private Path write(String name, String text) throws IOException {
        return write(name, text.getBytes(UTF_8));
    }

    private Path write(String name, byte[] bytes) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.write(folder.resolve(name), bytes);
    }

    private Load load(String glob) throws IOException {
        return Load.of(folder, glob, "", null);
    }

    private List<String> append() throws IOException {
        Load load = Load.of(folder, "in/*", "", progress);
        progress = load.progress();
        return load.rows();
    }

    private static byte[] compress(String codec, byte[]... parts) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (byte[] part : parts) {
            try (OutputStream out = new CompressorStreamFactory().createCompressorOutputStream(codec, bytes)) {
                out.write(part);
            }
        }
        return bytes.toByteArray();
    }

    private static byte[] archive(String kind, String... namesAndTexts) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        if (kind.equals("zip")) {
            try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
                zip.setLevel(Deflater.NO_COMPRESSION);
                for (int i = 0; i < namesAndTexts.length; i += 2) {
                    zip.putNextEntry(new ZipEntry(namesAndTexts[i]));
                    zip.write(namesAndTexts[i + 1].getBytes(UTF_8));
                }
            }
            return bytes.toByteArray();
        }
        try (TarArchiveOutputStream tar = new TarArchiveOutputStream(bytes)) {
            for (int i = 0; i < namesAndTexts.length; i += 2) {
                TarArchiveEntry entry = new TarArchiveEntry(namesAndTexts[i]);
                entry.setSize(namesAndTexts[i + 1].length());
                tar.putArchiveEntry(entry);
                tar.write(namesAndTexts[i + 1].getBytes(UTF_8));
                tar.closeArchiveEntry();
            }
        }
        return kind.equals("tar") ? bytes.toByteArray() : compress("gz", bytes.toByteArray());
    }

    @Test
    void columnsMatchByNameAcrossFilesAndFormats() throws IOException {
        write("in/1.csv", "id,a\n1,x");
        write("in/2.TSV", "B\tID\ny\t2");
        write("in/3.ndjson", "{\"a\":\"z\",\"id\":3}");
        write("in/_SUCCESS", "");
        write("in/.1.csv.crc", "?");
        Load load = load("in");
        assertThat(load.columns()).containsExactly("id", "a", "b");
        assertThat(load.rows()).containsExactly("[1, x, ∅]", "[2, ∅, y]", "[3, z, ∅]");
        write("in/4.csv", "other\nx");
        assertThatThrownBy(() -> load("in")).hasMessageContaining("4.csv has no column in common");
    }

    @Test
    void aLinkToNowhereIsAnErrorIfTheGlobMatchesIt() throws IOException {
        write("in/a.csv", "n\n1");
        Files.createSymbolicLink(folder.resolve("in/b.tsv"), Path.of("nowhere"));
        assertThat(load("in/*.csv").rows()).containsExactly("[1]");
        assertThatThrownBy(() -> load("in/*")).hasMessageContaining("in/b.tsv does not exist");
    }

    @Test
    void anyWhiteSpaceMayFollowAClosingQuote() throws IOException {
        write("a.csv", "a,b\n1,\"x\"\u3000\n2,\"y\"\f\n");
        assertThat(load("a.csv").rows()).containsExactly("[1, x]", "[2, y]");
    }

    @Test
    void namesNeedNotBeUtf8() throws IOException {
        Path inner = Files.createDirectories(Path.of(URI.create(folder.toUri() + "in/%FD")));
        Files.writeString(Path.of(URI.create(inner.toUri() + "%FE.csv")), "n\n1");
        Files.writeString(Path.of(URI.create(inner.toUri() + "%FF.csv")), "n\n2");
        assertThat(load("in/*/*.csv").rows()).containsExactly("[1]", "[2]");
    }

    @Test
    void globsReachIntoFolders() throws IOException {
        write("a [1].csv", "n\n1");
        write("x/B.CSV", "n\n2");
        write("x/y/c.csv", "n\n3");
        Files.createSymbolicLink(folder.resolve("x/latest.csv"), Path.of("B.CSV"));
        Files.createSymbolicLink(folder.resolve("x/y/loop"), folder);
        assertThat(load("**/*.{csv,tsv}").rows()).hasSize(3);
        assertThat(load("**/*.csv").rows()).containsExactly("[1]", "[2]", "[3]");
        assertThat(load("*/*.csv").rows()).containsExactly("[2]");
        assertThat(load("a [1].csv").rows()).containsExactly("[1]");
        assertThatThrownBy(() -> load("none/*.csv")).hasMessageEndingWith("No file matches " + folder + "/none/*.csv.");
    }

    @ParameterizedTest
    @CsvSource({"gz, gz", "bz2, bzip2", "xz, xz", "zst, zstd"})
    void compressedFilesAreReadThroughAllTheirPartsAndRefusedIfCut(String suffix, String codec) throws IOException {
        byte[] bytes = compress(codec, "n\n1\n".getBytes(UTF_8), "2\n".getBytes(UTF_8));
        write("a.csv." + suffix, bytes);
        assertThat(load("a.*").rows()).containsExactly("[1]", "[2]");
        write("a.csv." + suffix, Arrays.copyOf(bytes, bytes.length - 3));
        assertThatThrownBy(() -> load("a.*"))
                .isInstanceOf(ForagerException.class)
                .hasMessageContaining("cut off");
    }

    @ParameterizedTest
    @ValueSource(strings = {"zip", "tar", "tar.gz", "tgz"})
    void archivesAreReadMemberByMember(String kind) throws IOException {
        Path file = write(
                "a." + kind,
                archive(
                        kind,
                        "./d/1.csv",
                        "n\n1",
                        "README.txt",
                        "Hello",
                        "__MACOSX/._1.csv",
                        "?",
                        "../2.jsonl",
                        "{\"n\":\"x\"}"));
        Load load = Load.of(file, "types: {n: int}");
        assertThat(load.rows()).containsExactly("[1]");
        assertThat(load.bad()).extracting(BadRow::source).containsExactly(file + "!../2.jsonl");
    }

    @Test
    void aChangedByteInAZipIsNoticed() throws IOException {
        byte[] zip = archive("zip", "1.csv", "n\n777");
        zip[new String(zip, US_ASCII).indexOf("777")] = '8';
        write("a.zip", zip);
        assertThatThrownBy(() -> load("a.zip")).hasMessageContaining("damaged");
    }

    @Test
    void appendKnowsAFileByItsContent() throws IOException {
        Path first = write("in/a.csv", "n\n1\n");
        assertThat(append()).containsExactly("[1]");
        assertThat(append()).isEmpty();

        Files.setLastModifiedTime(first, FileTime.fromMillis(0));
        write("in/packed.csv.gz", compress("gz", Files.readAllBytes(first)));
        write("in/both.zip", archive("zip", "old.csv", "n\n1\n", "new.csv", "n\n2\n", "copy.csv", "n\n2\n"));
        assertThat(append()).containsExactly("[2]");

        Files.move(first, folder.resolve("in/renamed.csv"));
        assertThat(append()).isEmpty();
        Files.move(folder.resolve("in"), folder.resolve("done"));
        assertThat(append()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "\n \n"})
    void anEmptyFileAmongOthersMayBeAllowed(String empty) throws IOException {
        write("in/a.csv", empty);
        write("in/b.csv", "n\n1\n");

        assertThat(Load.of(folder, "in/*", "allow-empty: true", null).rows()).containsExactly("[1]");
    }

    @Test
    void appendTakesOnlyTheNewRowsOfAFileThatGrew() throws IOException {
        write("in/a.csv", "n\n1");
        assertThat(append()).containsExactly("[1]");
        write("in/a.csv", "n\n1\n2\n");
        assertThat(append()).containsExactly("[2]");
        write("in/a.csv", "n\n1\n2\n2\n3");
        assertThat(append()).containsExactly("[2]", "[3]");
        write("in/a.csv", "n\n1\n2\n2\n34\n");
        assertThatThrownBy(this::append).hasMessageContaining("a.csv has changed");
    }

    @Test
    void appendKnowsAFileThatGrewUnderAnotherName() throws IOException {
        Path log = write("in/a.csv", "n\n1\n");
        append();
        Files.delete(log);
        write("in/b.csv.gz", compress("gz", "n\n1\n2\n".getBytes(UTF_8)));
        assertThat(append()).containsExactly("[2]");

        write("in/a-copy.csv", "n\n1\n2\n3\n");
        write("in/b.csv.gz", compress("gz", "n\n1\n2\n3\n".getBytes(UTF_8)));
        assertThat(append()).containsExactly("[3]");

        // While the earlier file is still there, the same start is chance.
        write("in/c.csv", "n\n1\n2\n3\n4\n");
        assertThat(append()).hasSize(4);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3, 32_767, 32_768, 100_000})
    void appendKnowsAGrownFileOfAnySize(int rows) throws IOException {
        String start = "n\n" + "1\n".repeat(rows);
        Path log = write("in/a.csv", start);
        write("in/alike.csv", start.replaceFirst("1\n$", "2\n") + "2\n");
        append();
        Files.delete(log);
        write("in/b.csv", start + "3\n");
        assertThat(append()).containsExactly("[3]");
    }

    @Test
    void appendGoesOnFromALedgerWithoutAnId() throws IOException {
        write("in/kept.zip", archive("zip", "1.csv", "n\n1\n"));
        Path gone = write("in/gone.csv", "n\n22\n");
        write("in/grows.csv", "n\n333\n");
        append();
        // Version 0.1.0 had no id, and only these entries, under their plain keys.
        Map<String, String> old = new HashMap<>(Map.of("columns", "n"));
        progress.forEach((key, value) -> SavedProgress.LedgerKey.parse(key)
                .filter(entry -> entry.key().matches("(stamp|name|rows):.*"))
                .ifPresent(entry -> old.put(entry.key(), value)));
        progress = old;
        assertThat(append()).isEmpty();

        Files.delete(gone);
        write("in/back.csv", "n\n22\n4\n");
        write("in/grows.csv", "n\n333\n5\n");
        write("in/new.csv", "n\n1\n6\n");
        assertThat(append()).containsExactly("[4]", "[5]", "[1]", "[6]");
    }

    @ParameterizedTest
    @ValueSource(ints = {1024, 1100})
    void aTarThatIsCutBetweenMembersIsRefused(int length) throws IOException {
        write("a.tar", Arrays.copyOf(archive("tar", "1.csv", "n\n1", "2.csv", "n\n2"), length));

        assertThatThrownBy(() -> load("a.tar")).hasMessageContaining("cut off");
    }

    @Test
    void appendRefusesAChangedFileEvenWithItsOldSizeAndTime() throws IOException {
        Path file = write("in/a.csv", "n\n1\n");
        FileTime time = Files.getLastModifiedTime(file);
        append();
        Files.setLastModifiedTime(write("in/a.csv", "n\n2\n"), time);
        assertThatThrownBy(this::append)
                .hasMessageContaining("a.csv has changed")
                .hasMessageContaining("--full");
    }

    @Test
    void aFileThatChangesDuringTheRunFailsIt() throws IOException {
        Input.Files input =
                new Input.Files(write("a.csv", "n\n").toString(), null, null, UTF_8, null, true, null, null, null);
        SourceTable source = Load.describe(SourceSpec.of(input), null);
        write("a.csv", "n\n\n");
        try (SourceScan reading = source.open(ScanRequest.ofAll(source.columns(), 1))) {
            assertThatThrownBy(() -> reading.splits().get(0).read(new Load.Sink(source.columns())))
                    .hasMessageContaining("changed while it was being read");
        }
    }
}
