package forager.pipelines.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import forager.config.Pipeline;
import forager.config.parse.PipelineFile;
import forager.pipelines.report.RunListener;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class RunnersTest {
    @TempDir
    Path folder;

    private Pipeline pipeline(String name, String memory) throws IOException {
        String text = "warehouse: {path: w}\ntables: [{files: none.csv, to: t}]\nmemory: " + memory;
        return PipelineFile.load(Files.writeString(folder.resolve(name + ".yaml"), text), Map.of(), Map.of(), null);
    }

    @Test
    @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void moreMemoryThanTheHeapIsRefusedWhileAnotherRunHoldsItsShare() throws IOException {
        Runners runners = new Runners();
        ServedRun small = runners.add(pipeline("small", "32m"));
        ServedRun huge = runners.add(pipeline("huge", "900g"));
        assertThatThrownBy(() -> runners.run(
                        small,
                        RunListener.NONE,
                        held -> runners.run(huge, RunListener.NONE, never -> {
                            throw new AssertionError();
                        })))
                .hasMessageContaining("Lower `memory`");
        assertThat(huge.hasEnded()).isTrue();
        assertThat(huge.error()).contains("Lower `memory`");
    }
}
