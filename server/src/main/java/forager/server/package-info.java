/** Serves a folder of pipelines: their schedules, their status, and read-only SQL on their warehouse. */
@NullMarked
package forager.server;

import org.jspecify.annotations.NullMarked;
