/** Runs pipelines on their schedules. Nothing here is loaded by a plain run. */
@NullMarked
package forager.pipelines.schedule;

import org.jspecify.annotations.NullMarked;
