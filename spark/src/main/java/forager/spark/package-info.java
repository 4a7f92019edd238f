/** Runs a load's reading and writing on Apache Spark. */
@NullMarked
package forager.spark;

import org.jspecify.annotations.NullMarked;
