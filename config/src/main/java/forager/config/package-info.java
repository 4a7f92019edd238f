/** What a pipeline is asked to do, as records, and the YAML file that describes it. */
@NullMarked
package forager.config;

import org.jspecify.annotations.NullMarked;
