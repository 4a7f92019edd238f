package forager.pipelines;

import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Objects;

/** How a run ended. After a stop, the tables that were not begun are missing. */
public record RunReport(String id, String pipeline, LocalDate runDate, List<TableReport> tables, Duration duration) {
    /** 0 if every table was loaded. Otherwise 1 if a retry may help any of them, else 2, else 4. */
    public int exitCode() {
        return tables.stream()
                .map(TableReport::failure)
                .filter(Objects::nonNull)
                .mapToInt(failure -> failure.kind().exitCode())
                .min()
                .orElse(0);
    }
}
