/** Sources that need the warehouse's formats: its tables and queries, and plain folders. */
@NullMarked
package forager.pipelines.input;

import org.jspecify.annotations.NullMarked;
