/** Turns a pipeline into Kubernetes manifests. */
@NullMarked
package forager.cli.kubernetes;

import org.jspecify.annotations.NullMarked;
