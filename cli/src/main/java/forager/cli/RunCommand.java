package forager.cli;

import forager.core.ForagerException;
import forager.pipelines.RunReport;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = "Load a pipeline's tables once.",
        footer = {
            "%nExamples:",
            "  forager run shop.yaml",
            "  forager run shop.yaml --table orders --full",
            "  forager run shop.yaml --date 2025-01-31 --set REGION=east --json"
        })
final class RunCommand implements Callable<Integer> {
    private final Terminal terminal;

    @Mixin
    private final PipelineOptions options = new PipelineOptions();

    @Option(names = "--full", description = "Reload the tables that otherwise get only what is new.")
    private boolean full;

    @Option(names = "--json", description = "Print the report as JSON.")
    private boolean json;

    RunCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        RunReport report;
        try {
            report = Runs.watch(options.load(terminal.env()), terminal, runner -> runner.run(options.tables(), full));
        } catch (ForagerException e) {
            if (json) {
                JsonOutput.print(terminal, out -> RunSummary.write(e, out));
            }
            throw e;
        }
        if (json) {
            JsonOutput.print(terminal, out -> RunSummary.write(report, out));
        } else {
            RunSummary.show(report, terminal);
        }
        return report.exitCode();
    }
}
