package forager.connectors.mysql.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.mysql.cj.NativeSession;
import com.mysql.cj.exceptions.CJException;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.exceptions.SQLExceptionsMapping;
import com.mysql.cj.protocol.a.NativeMessageBuilder;
import com.mysql.cj.protocol.a.NativePacketPayload;
import com.mysql.cj.protocol.a.NativeProtocol;
import com.mysql.cj.protocol.a.result.OkPacket;
import forager.connectors.jdbc.database.Statements;
import forager.connectors.jdbc.export.ExportedColumns;
import forager.core.value.ByteBuilder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Inserts rows with LOAD DATA LOCAL, which saves the server a third of the work of an INSERT. The driver stays forbidden to send
 * files: this class answers the server's request itself, with the rows, whatever file the server asks for.
 */
final class BulkLoader {
    private static final Logger LOG = LoggerFactory.getLogger(BulkLoader.class);
    private static final int PACKET_BYTES = 64 << 10;

    /** The servers named here speak MySQL's protocol, but may load outside the transaction. */
    private static final String IS_OFFERED =
            "SELECT 1 FROM DUAL WHERE @@local_infile AND @@version NOT REGEXP 'TiDB|OceanBase|Vitess'";

    private static final String IS_GALERA = "SHOW VARIABLES WHERE Variable_name = 'wsrep_on' AND Value = 'ON'";

    /** An older Galera cluster commits a load after every 10,000 rows. */
    private static final int MOST_ROWS_ON_GALERA = 9000;

    final int mostRows;
    private final Connection connection;
    private final String statement;

    private BulkLoader(Connection connection, TargetTable table, List<TargetColumn> columns) throws SQLException {
        this.connection = connection;
        mostRows = Statements.hasRows(connection, IS_GALERA) ? MOST_ROWS_ON_GALERA : Integer.MAX_VALUE;
        // With these options, a field is read as the SQL literal that it is.
        statement = "LOAD DATA LOCAL INFILE 'rows' INTO TABLE " + table.sql() + " CHARACTER SET utf8mb4"
                + " FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY X'27' ESCAPED BY X'5C' LINES TERMINATED BY X'0A' "
                + columns.stream().map(TargetColumn::quoted).collect(joining(",", "(", ")"));
    }

    /** Null unless it is allowed and would do just what an INSERT does. Call it before the export's transaction. */
    static @Nullable BulkLoader tryOn(Connection connection, TargetTable table, ExportedColumns<TargetColumn> columns)
            throws SQLException {
        if (!suits(table, columns)) {
            return null;
        }
        try {
            if (!Statements.hasRows(connection, IS_OFFERED)) {
                return null;
            }
            BulkLoader loader = new BulkLoader(connection, table, columns.all());
            // A proxy may refuse the statement. If a server commits around it, the savepoint is gone.
            Statements.execute(connection, "START TRANSACTION");
            Statements.execute(connection, "SAVEPOINT forager");
            boolean works = loader.load(new ByteBuilder(), 0);
            Statements.execute(connection, "ROLLBACK TO SAVEPOINT forager");
            Statements.execute(connection, "ROLLBACK");
            return works ? loader : null;
        } catch (SQLException e) {
            if (connection.isClosed() || String.valueOf(e.getSQLState()).startsWith("08")) {
                throw e;
            }
            LOG.debug("{} takes no LOAD DATA LOCAL: {}", table.name(), e.getMessage());
            Statements.execute(connection, "ROLLBACK");
            return null;
        }
    }

    /** LOAD DATA leaves gaps between the ids that it makes, and has its own ways with defaults and with errors in triggers. */
    private static boolean suits(TargetTable table, ExportedColumns<TargetColumn> columns) {
        return !columns.changesRows()
                && columns.generated().isEmpty()
                && columns.all().containsAll(table.definedColumns())
                && table.triggers().isEmpty()
                && columns.all().stream().allMatch(BulkLoader::takesText);
    }

    /** Whether the column reads a literal's text as it reads the literal. To a YEAR, 0 is zero but '0' is 2000. */
    private static boolean takesText(TargetColumn column) {
        return switch (column.base().family()) {
            case BITS, BINARY -> false;
            case INTEGER -> !column.kind().equals("year");
            case DECIMAL, FLOATING, DATE, DATETIME, TIMESTAMP, TEXT, OTHER_TEXT -> true;
        };
    }

    /** False if the server has passed over a row or has warned, as it does here in place of most errors. Then roll back. */
    boolean load(ByteBuilder lines, int rows) throws SQLException {
        NativeSession session =
                (NativeSession) connection.unwrap(JdbcConnection.class).getSession();
        NativeProtocol protocol = session.getProtocol();
        try {
            var builder = new NativeMessageBuilder(protocol.getServerSession().supportsQueryAttributes());
            var request = protocol.sendCommand(builder.buildComQuery(null, session, statement, UTF_8.name()), false, 0);
            if ((request.getByteBuffer()[0] & 0xFF) != NativePacketPayload.TYPE_ID_LOCAL_INFILE) {
                return false;
            }
            for (int at = 0; at < lines.size(); at += PACKET_BYTES) {
                send(protocol, Arrays.copyOfRange(lines.array(), at, Math.min(lines.size(), at + PACKET_BYTES)));
            }
            send(protocol, new byte[0]);
            OkPacket answer = OkPacket.parse(protocol.checkErrorMessage(), protocol.getServerSession());
            return answer.getUpdateCount() == rows && answer.getWarningCount() == 0;
        } catch (CJException e) {
            throw SQLExceptionsMapping.translateException(e);
        }
    }

    private static void send(NativeProtocol protocol, byte[] packet) {
        protocol.send(new NativePacketPayload(packet), packet.length);
    }
}
