package forager.query.plan;

/**
 * A step that gives rows. Unless it groups or combines rows, its SQL passes on every column from below that a
 * step above needs.
 */
public interface Plan {
    String sql(Pushdown pushdown, SqlBuilder builder);

    /** The same rows as what follows a FROM, which may end in a WHERE. Each level of SELECT costs DuckDB time to plan. */
    default String from(Pushdown pushdown, SqlBuilder builder) {
        return "(" + sql(pushdown, builder) + ")";
    }

    /** The size of the files below, in all. */
    long bytes(SqlBuilder builder);
}
