/** What a load must check, read and save because earlier loads have gone before it. */
@NullMarked
package forager.pipelines.increment;

import org.jspecify.annotations.NullMarked;
