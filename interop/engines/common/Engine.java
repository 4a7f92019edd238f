import java.util.List;
import java.util.Optional;

/** A reader of Forager's tables. */
interface Engine {
    /** How to name the table in a query. Empty if this engine has no way to read it. */
    Optional<String> name(String database, Table table);

    /** Each cell is null, or has its value as its {@code toString}. */
    List<List<Object>> query(String sql) throws Exception;

    /** A query for the ids that the engine looks for in one bucket, counted from 1. Empty if it cannot be asked. */
    default Optional<String> bucket(String name, int number) {
        return Optional.empty();
    }
}
