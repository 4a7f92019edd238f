import java.util.ArrayList;
import java.util.List;

/** A sample in one format. */
record Table(Sample sample, String format, boolean bucketed) {
    static final int BUCKETS = 4;

    static List<Table> forHive(int version) {
        List<Table> tables = new ArrayList<>();
        for (Sample sample : Sample.ALL) {
            for (String format : List.of("parquet", "orc", "text")) {
                if (version != 3 || !isRefusedForHive3(sample, format)) {
                    tables.add(new Table(sample, format, false));
                }
            }
        }
        tables.add(new Table(Sample.ORDERS, "parquet", true));
        return tables;
    }

    private static boolean isRefusedForHive3(Sample sample, String format) {
        return sample == Sample.TIMES ? !format.equals("text") : sample == Sample.DAYS && format.equals("orc");
    }

    String name() {
        return sample.name() + "_" + (bucketed ? "buckets" : format);
    }
}
