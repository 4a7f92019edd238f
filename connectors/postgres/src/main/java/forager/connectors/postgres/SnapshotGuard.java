package forager.connectors.postgres;

import forager.connectors.jdbc.database.Statements;
import forager.core.ForagerException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/**
 * Notices the changes that a snapshot does not hide. After TRUNCATE, or an ALTER TABLE that rewrites, an older snapshot
 * sees an empty table and gets no error. To lock every table for the whole run would make such a statement wait, and all
 * writers behind it. So each table that a statement has read is held against the catalog as the snapshot sees it.
 */
final class SnapshotGuard {
    /**
     * The catalog's tables show the snapshot's moment, and its functions the present. A row of the catalog that was changed since
     * has a committed {@code xmax}: that of a column, a view's text or a table's child. Its age turns it into a 64-bit id.
     * Ids from 16384 on are users'.
     */
    private static final String CHANGED = """
        SELECT relation::regclass::text
        FROM (SELECT relation FROM pg_locks
              WHERE pid = pg_backend_pid() AND locktype = 'relation' AND relation >= 16384 OFFSET 0) AS locked
        LEFT JOIN pg_class c ON c.oid = relation
        LEFT JOIN pg_namespace n ON n.oid = relnamespace
        WHERE CASE
            WHEN c.oid IS NULL THEN pg_get_indexdef(relation) IS NULL
            WHEN relkind NOT IN ('r', 'p', 'm', 'v') THEN FALSE
            WHEN relfilenode <> coalesce(pg_relation_filenode(relation), 0) THEN TRUE
            WHEN (pg_identify_object_as_address('pg_class'::regclass, relation, 0)).object_names
                <> ARRAY[nspname, relname]::text[] THEN TRUE
            WHEN EXISTS (
                SELECT FROM (SELECT xmax FROM pg_attribute WHERE attrelid = relation
                             UNION ALL SELECT xmax FROM pg_rewrite WHERE ev_class = relation
                             UNION ALL SELECT xmax FROM pg_inherits WHERE inhparent = relation) AS definition(changer),
                    txid_snapshot_xmin(txid_current_snapshot()) AS oldest,
                    LATERAL (SELECT age((oldest % 4294967296)::text::xid)::bigint - age(changer)) AS distance(later)
                WHERE CASE WHEN later >= 0 THEN txid_status(oldest + later) = 'committed' END) THEN TRUE
            ELSE relkind = 'p'
                AND ARRAY(SELECT inhrelid FROM pg_inherits i WHERE inhparent = relation
                          AND to_jsonb(i) ->> 'inhdetachpending' IS DISTINCT FROM 'true' ORDER BY 1)
                <> ARRAY(SELECT relid::oid FROM pg_partition_tree(relation) WHERE level = 1 ORDER BY 1)
        END
        LIMIT 1""";

    private SnapshotGuard() {}

    /** The connection must still hold the locks of what it has read. */
    static void check(Connection connection) throws SQLException {
        Optional<String> changed = Statements.value(connection, CHANGED);
        if (changed.isPresent()) {
            throw ForagerException.transientFailure(
                    changed.get() + " was truncated, altered or replaced after the snapshot began.");
        }
    }
}
