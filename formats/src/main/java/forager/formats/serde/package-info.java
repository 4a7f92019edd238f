/** Formats that go through Hadoop's input and output formats and a Hive SerDe, row by row. */
@NullMarked
package forager.formats.serde;

import org.jspecify.annotations.NullMarked;
