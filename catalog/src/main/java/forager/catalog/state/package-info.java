/** Run state: locks, the publish journal, cursors and history. */
@NullMarked
package forager.catalog.state;

import org.jspecify.annotations.NullMarked;
