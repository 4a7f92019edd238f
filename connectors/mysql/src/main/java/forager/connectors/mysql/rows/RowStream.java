package forager.connectors.mysql.rows;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.mysql.cj.NativeSession;
import com.mysql.cj.exceptions.CJException;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.exceptions.SQLExceptionsMapping;
import com.mysql.cj.protocol.Message;
import com.mysql.cj.protocol.a.NativeConstants;
import com.mysql.cj.protocol.a.NativeMessageBuilder;
import com.mysql.cj.protocol.a.NativeProtocol;
import forager.connectors.jdbc.database.ColumnarReader;
import forager.core.value.ValueParser;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a query, as places in the bytes that the server sent. A result set would make an array for each cell,
 * which costs more than all the rest of reading. The driver still connects, encrypts and sends the query; only this
 * package knows its packets. Closing a stream that has not ended cuts its connection.
 */
final class RowStream implements ColumnarReader.Cells, AutoCloseable {
    /** The start and end of a NULL cell. */
    static final int NULL = -1;

    static final int HEADER = 4;
    static final int FULL_PACKET = 0xFFFFFF;

    /** In place of a cell's length. A lower byte is the length itself, and a higher one says how many bytes hold it. */
    static final int NULL_MARK = 0xFB;

    /** So few that their bytes and places stay in the processor's cache while each column is decoded. */
    private static final int CELLS_AT_ONCE = 4096;

    /** The buffer grows to this while the server keeps filling it. A small table never needs that much. */
    private static final int FULL_BUFFER = 1 << 18;

    /** A server sends 16 kB at a time, and waking this thread for each such piece costs both sides more than decoding it. */
    private static final Duration GATHERING = Duration.ofMillis(1);

    private static final int SPARE_BITS = 10;

    /** The server's own code for a table that was altered under a read. */
    private static final int DEFINITION_CHANGED = 1412;

    /** In the binary protocol, each column's {@link WireColumn#width}. */
    private final int @Nullable [] widths;

    private final List<ValueParser> decoders;
    private final JdbcConnection connection;
    private final InputStream socket;
    private final int[][] starts;
    private final int[][] ends;

    /** Where each of the current rows starts, and where its next cell does. */
    private final int[] payloads;

    private final int[] nextCells;

    /** An encrypted stream cannot tell whether bytes are waiting. */
    private final boolean encrypted;

    private byte[] buffer = new byte[1 << 14];
    private int position;
    private int limit;
    private int payload;
    private boolean ended;
    private @Nullable LongRow longRow;

    /** Rows in the text protocol. */
    RowStream(Connection pooled, String query, List<ValueParser> decoders) throws SQLException {
        this(pooled, session -> textCommand(session, query), null, decoders);
    }

    /** Rows in the binary protocol. */
    RowStream(Connection pooled, PreparedQuery query, List<ValueParser> decoders) throws SQLException {
        this(pooled, session -> query.execution(), query.columns(), decoders);
    }

    private RowStream(
            Connection pooled,
            Function<NativeSession, Message> command,
            @Nullable List<WireColumn> prepared,
            List<ValueParser> decoders)
            throws SQLException {
        this.decoders = decoders;
        connection = pooled.unwrap(JdbcConnection.class);
        NativeSession session = (NativeSession) connection.getSession();
        NativeProtocol protocol = session.getProtocol();
        List<WireColumn> columns;
        try {
            var answer = protocol.sendCommand(command.apply(session), false, 0);
            answer.setPosition(0);
            columns = WireColumn.read(protocol, (int) answer.readInteger(NativeConstants.IntegerDataType.INT_LENENC));
            socket = protocol.getSocketConnection().getMysqlInput();
            encrypted = protocol.getSocketConnection().isSSLEstablished();
        } catch (CJException e) {
            throw SQLExceptionsMapping.translateException(e);
        } catch (IOException e) {
            throw lost(e);
        }
        if (prepared != null && !WireColumn.haveSameCells(prepared, columns)) {
            connection.abort(Runnable::run);
            throw new SQLException("the table's columns changed as the read began", "HY000", DEFINITION_CHANGED);
        }
        widths = prepared == null
                ? null
                : columns.stream().mapToInt(WireColumn::width).toArray();
        starts = new int[columns.size()][CELLS_AT_ONCE / columns.size() + 1];
        ends = new int[columns.size()][starts[0].length];
        payloads = new int[starts[0].length];
        nextCells = new int[starts[0].length];
    }

    private static Message textCommand(NativeSession session, String query) {
        return new NativeMessageBuilder(session.getServerSession().supportsQueryAttributes())
                .buildComQuery(null, session, query, UTF_8.name());
    }

    /** For each column, what understands its cells in this protocol. */
    List<ValueParser> decoders() {
        return decoders;
    }

    /** The bytes that hold the current rows. */
    @Override
    public byte[] bytes() {
        return longRow == null ? buffer : longRow.bytes();
    }

    /** The column whose value was cut because the row is too long, or -1. Such a row comes alone. */
    @Override
    public int oversizedColumn() {
        return longRow == null ? -1 : longRow.oversizedColumn();
    }

    /** Where a column's cell starts in each of the current rows. */
    @Override
    public int[] starts(int column) {
        return starts[column];
    }

    @Override
    public int[] ends(int column) {
        return ends[column];
    }

    byte @Nullable [] cell(int column, int row) {
        return starts[column][row] == NULL ? null : Arrays.copyOfRange(bytes(), starts[column][row], ends[column][row]);
    }

    /** Moves on to some of the rows that have arrived, waiting for one if need be. Says how many, or 0 at the end. */
    @Override
    public int next(int most) throws SQLException {
        int rows = 0;
        int room = Math.min(most, starts[0].length);
        longRow = null;
        try {
            if (!ended && nextLength() == FULL_PACKET) {
                longRow = new LongRow(this::take, widths, starts, ends);
                return 1;
            }
            // Reading from the socket would move the rows so far.
            while (!ended && rows < room && (rows == 0 || holdsWholeRow())) {
                readPacket();
                // 0xFE also starts a cell of 16 MB or more, but only in a long row.
                ended = buffer[payload] == (byte) 0xFE;
                if (!ended) {
                    payloads[rows] = payload;
                    nextCells[rows++] = payload + (widths == null ? 0 : binaryHead(widths.length));
                }
            }
        } catch (IOException e) {
            throw lost(e);
        }
        for (int column = 0; column < starts.length; column++) {
            findCells(column, rows);
        }
        return rows;
    }

    /** Reads on to the end, so that the connection and its transaction can be used again. */
    void skipRest(Runnable cancel) {
        try {
            if (!ended) {
                cancel.run();
            }
            while (!ended) {
                next(Integer.MAX_VALUE);
            }
        } catch (SQLException e) {
            // Either the server's word that it has stopped, or a broken connection, which closing cuts.
        }
    }

    @Override
    public void close() throws SQLException {
        if (!ended) {
            connection.abort(Runnable::run);
        }
    }

    private boolean holdsWholeRow() {
        int room = Math.min(limit - position - HEADER, FULL_PACKET - 1);
        return room >= 0 && littleEndian(buffer, position, 3) <= room;
    }

    /** A column at a time, since within a row the processor would have to wait for each length before the next. */
    private void findCells(int column, int rows) {
        byte[] bytes = buffer;
        boolean binary = widths != null;
        int width = widths == null ? 0 : widths[column];
        int[] from = starts[column];
        int[] to = ends[column];
        for (int row = 0; row < rows; row++) {
            int at = nextCells[row];
            if (binary ? isMarkedNull(bytes, payloads[row], column) : bytes[at] == (byte) NULL_MARK) {
                nextCells[row] = binary ? at : at + 1;
                from[row] = NULL;
                to[row] = NULL;
                continue;
            }
            int length = width == 0 ? bytes[at++] & 0xFF : width;
            if (length > NULL_MARK) {
                int size = lengthWidth(length);
                length = littleEndian(bytes, at, Math.min(size, Integer.BYTES));
                at += size;
            }
            from[row] = at;
            to[row] = at + length;
            nextCells[row] = at + length;
        }
    }

    /** A row of the binary protocol starts with ten spare bits, and then has one for each column that says NULL. */
    static int binaryHead(int columns) {
        return (SPARE_BITS + columns + 7) / Byte.SIZE;
    }

    static boolean isMarkedNull(byte[] bytes, int rowStart, int column) {
        int bit = SPARE_BITS + column;
        return (bytes[rowStart + (bit >> 3)] & 1 << (bit & 7)) != 0;
    }

    static int lengthWidth(int mark) {
        return mark == 0xFC ? 2 : mark == 0xFD ? 3 : 8;
    }

    private int nextLength() throws IOException {
        require(HEADER);
        return littleEndian(buffer, position, 3);
    }

    private void take(byte[] into, int at, int length) throws IOException {
        for (int done = 0; done < length; ) {
            require(1);
            int part = Math.min(length - done, limit - position);
            System.arraycopy(buffer, position, into, at + done, part);
            position += part;
            done += part;
        }
    }

    /** Leaves the next packet's content between {@code payload} and {@code position}. */
    private void readPacket() throws IOException, SQLException {
        int length = nextLength();
        require(HEADER + length);
        payload = position + HEADER;
        position = payload + length;
        if (buffer[payload] == (byte) 0xFF) {
            ended = true;
            String state = new String(buffer, payload + 4, 5, US_ASCII);
            throw new SQLException(
                    new String(buffer, payload + 9, length - 9, UTF_8), state, littleEndian(buffer, payload + 1, 2));
        }
    }

    private void require(int bytes) throws IOException {
        if (limit - position >= bytes) {
            return;
        }
        int size = limit == buffer.length ? Math.max(limit, FULL_BUFFER) : buffer.length;
        size = bytes <= size ? size : Math.max(FULL_BUFFER, bytes + bytes / 4);
        byte[] room = size == buffer.length ? buffer : new byte[size];
        System.arraycopy(buffer, position, room, 0, limit - position);
        buffer = room;
        limit -= position;
        position = 0;
        if (size == FULL_BUFFER && !encrypted && socket.available() == 0) {
            LockSupport.parkNanos(GATHERING.toNanos());
        }
        while (limit < bytes) {
            int read = socket.read(buffer, limit, buffer.length - limit);
            if (read <= 0) {
                throw new EOFException("the server closed the connection in the middle of the rows");
            }
            limit += read;
        }
    }

    static int littleEndian(byte[] bytes, int at, int width) {
        int value = 0;
        for (int i = 0; i < width; i++) {
            value |= (bytes[at + i] & 0xFF) << (8 * i);
        }
        return value;
    }

    private static SQLException lost(IOException cause) {
        return new SQLException(cause.getMessage(), "08S01", cause);
    }
}
