package forager.core.table;

import java.util.Locale;
import java.util.Map;

/** The storage formats that Hive knows by name, with their classes. */
public enum Format {
    PARQUET(
            "ql.io.parquet.MapredParquetInputFormat",
            "ql.io.parquet.MapredParquetOutputFormat",
            "ql.io.parquet.serde.ParquetHiveSerDe"),
    ORC("ql.io.orc.OrcInputFormat", "ql.io.orc.OrcOutputFormat", "ql.io.orc.OrcSerde"),
    TEXT(
            "org.apache.hadoop.mapred.TextInputFormat",
            "ql.io.HiveIgnoreKeyTextOutputFormat",
            "serde2.lazy.LazySimpleSerDe"),
    SEQUENCEFILE(
            "org.apache.hadoop.mapred.SequenceFileInputFormat",
            "ql.io.HiveSequenceFileOutputFormat",
            "serde2.lazy.LazySimpleSerDe"),
    RCFILE("ql.io.RCFileInputFormat", "ql.io.RCFileOutputFormat", "serde2.columnar.LazyBinaryColumnarSerDe"),
    AVRO("ql.io.avro.AvroContainerInputFormat", "ql.io.avro.AvroContainerOutputFormat", "serde2.avro.AvroSerDe");

    private final String inputFormat;
    private final String outputFormat;
    private final String serde;

    Format(String inputFormat, String outputFormat, String serde) {
        this.inputFormat = qualified(inputFormat);
        this.outputFormat = qualified(outputFormat);
        this.serde = qualified(serde);
    }

    private static String qualified(String name) {
        return name.startsWith("org.") ? name : "org.apache.hadoop.hive." + name;
    }

    /** The format with its usual SerDe and no properties. */
    public StorageFormat storage() {
        return new StorageFormat(inputFormat, outputFormat, serde, Map.of());
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
