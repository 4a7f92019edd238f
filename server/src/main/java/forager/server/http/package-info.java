/** The HTTP API and the status page. */
@NullMarked
package forager.server.http;

import org.jspecify.annotations.NullMarked;
