/** Runs, previews and verifies pipelines. Camel moves tables and splits, never single rows. */
@NullMarked
package forager.pipelines;

import org.jspecify.annotations.NullMarked;
