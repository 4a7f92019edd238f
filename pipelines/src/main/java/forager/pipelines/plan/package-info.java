/** Works out, before anything is read, what a job will do to its table. */
@NullMarked
package forager.pipelines.plan;

import org.jspecify.annotations.NullMarked;
