package forager.config;

import java.nio.file.Path;

/**
 * HiveQL statements, with the pipeline's variables filled in.
 *
 * @param origin the file and line of its key
 * @param folder where its relative paths start
 */
public record HiveScript(String origin, String text, Path folder) {}
