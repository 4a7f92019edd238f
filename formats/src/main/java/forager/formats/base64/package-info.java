/** A text format with one Base64 line for each row. It uses only Hadoop and Hive, as a user's own format would. */
@NullMarked
package forager.formats.base64;

import org.jspecify.annotations.NullMarked;
