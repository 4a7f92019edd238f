/** Typed access to a YAML file, with variables filled in and errors that name file and line. */
@NullMarked
package forager.config.yaml;

import org.jspecify.annotations.NullMarked;
