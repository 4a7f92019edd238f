package forager.core.table;

import java.util.Locale;

/** Codecs. Not every format takes every one. */
public enum Compression {
    NONE,
    SNAPPY,
    ZSTD,
    GZIP,
    BZIP2,
    ZLIB;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
