package forager.server.hive;

import forager.server.access.Access;
import forager.server.sql.Queries;
import java.io.Closeable;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.thrift.TException;

/** Accepts Hive clients, each on a thread of its own. */
public final class HivePort implements AutoCloseable {
    private static final int MOST_CLIENTS = 500;

    private final Access access;
    private final Queries queries;
    private final ServerSocket listener;
    private final Set<Socket> clients = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads = Executors.newCachedThreadPool();

    /** Listens at once. */
    public HivePort(Access access, int port, Queries queries) {
        this.access = access;
        this.queries = queries;
        try {
            listener = new ServerSocket(port, MOST_CLIENTS, access.address());
        } catch (IOException e) {
            throw access.cannotListen(port, e);
        }
        threads.execute(this::accept);
    }

    public String url() {
        return "jdbc:hive2://" + access.authority(listener.getLocalPort()) + "/"
                + (access.tls() == null ? "" : ";ssl=true");
    }

    private void accept() {
        while (!listener.isClosed()) {
            try {
                Socket socket = listener.accept();
                if (clients.size() >= MOST_CLIENTS) {
                    socket.close();
                } else {
                    clients.add(socket);
                    threads.execute(() -> serve(socket));
                }
            } catch (IOException e) {
                // The port is closed, or the process is out of file handles for now.
                LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
            }
        }
    }

    private void serve(Socket socket) {
        try (socket;
                HiveService service = new HiveService(queries)) {
            new Wire(socket, access).serve(service);
        } catch (IOException | TException | StackOverflowError e) {
            // The client has gone, or does not speak this protocol. Its queries end with it.
        } finally {
            clients.remove(socket);
        }
    }

    @Override
    public void close() {
        Stream.concat(Stream.<Closeable>of(listener), clients.stream()).forEach(IOUtils::closeQuietly);
        threads.shutdown();
    }
}
