/** What the server tells about its pipelines and their warehouse. */
@NullMarked
package forager.server.status;

import org.jspecify.annotations.NullMarked;
