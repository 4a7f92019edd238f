package forager.query.insert;

import forager.core.ForagerException;
import forager.core.table.Compression;
import forager.core.table.Format;
import forager.core.table.Table;
import forager.formats.FormatOptions;
import forager.query.context.Execution;
import forager.query.context.Settings;
import java.util.Locale;
import java.util.Optional;

/** Reads Hive's and Hadoop's settings for the compression of new files. */
final class OutputCompression {
    private OutputCompression() {}

    static FormatOptions of(Execution run, Table table) {
        Settings settings = run.settings();
        Format format = table.storage().format().orElse(null);
        Optional<String> codec;
        if (format == Format.PARQUET) {
            codec = unlessDeclared(table, "parquet.compression", settings.get("parquet.compression"));
        } else if (format == Format.ORC) {
            codec = unlessDeclared(
                    table, "orc.compress", settings.get("orc.compress", "hive.exec.orc.default.compress"));
        } else if (format == null || !settings.flag("hive.exec.compress.output", false)) {
            codec = Optional.empty();
        } else if (format == Format.AVRO) {
            codec = Optional.of(settings.get("avro.output.codec").orElse("deflate"));
        } else {
            codec = Optional.of(
                    settings.get("mapreduce.output.fileoutputformat.compress.codec", "mapred.output.compression.codec")
                            .orElse("DefaultCodec"));
        }
        Compression compression = codec.map(OutputCompression::named).orElse(null);
        if (format == Format.TEXT && (compression == Compression.ZLIB || compression == Compression.SNAPPY)) {
            run.notice("The text files of " + table.label() + " are compressed with gzip, in place of " + compression
                    + ".");
            compression = Compression.GZIP;
        }
        return new FormatOptions(compression, settings.hiveVersion());
    }

    private static Optional<String> unlessDeclared(Table table, String property, Optional<String> setting) {
        return table.properties().containsKey(property) ? Optional.empty() : setting;
    }

    private static Compression named(String codec) {
        return switch (codec.substring(codec.lastIndexOf('.') + 1)
                .toLowerCase(Locale.ROOT)
                .replaceFirst("codec$", "")) {
            case "none", "null", "uncompressed" -> Compression.NONE;
            case "default", "deflate", "zlib" -> Compression.ZLIB;
            case "gzip" -> Compression.GZIP;
            case "bzip2" -> Compression.BZIP2;
            case "snappy" -> Compression.SNAPPY;
            case "zstandard", "zstd" -> Compression.ZSTD;
            default ->
                throw ForagerException.invalid("Forager cannot write with the codec `" + codec
                        + "`. SET one for gzip, bzip2, snappy, zstd or deflate.");
        };
    }
}
