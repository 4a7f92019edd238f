/** Real servers and recorded results for the tests of every module. */
@NullMarked
package forager.testing;

import org.jspecify.annotations.NullMarked;
