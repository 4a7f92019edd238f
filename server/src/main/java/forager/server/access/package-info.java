/** Where the server listens, and whom it lets in. */
@NullMarked
package forager.server.access;

import org.jspecify.annotations.NullMarked;
