/** Parquet, encoded and decoded a column at a time. parquet-java supplies the Thrift structures and rare encodings. */
@NullMarked
package forager.formats.parquet;

import org.jspecify.annotations.NullMarked;
