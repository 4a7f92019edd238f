package forager.catalog.metastore;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Passes loopback connections on to a metastore, and can cut them. */
final class Relay implements Closeable {
    private final ServerSocket listener = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();

    private interface Task {
        void run() throws IOException;
    }

    Relay(String target) throws IOException {
        inBackground(() -> {
            while (true) {
                Socket client = listener.accept();
                // A blocked accept can still take a connection that comes just after the close.
                if (listener.isClosed()) {
                    client.close();
                    return;
                }
                Socket server = new Socket(
                        InetAddress.getLoopbackAddress(), URI.create(target).getPort());
                sockets.addAll(List.of(client, server));
                inBackground(() -> client.getInputStream().transferTo(server.getOutputStream()));
                inBackground(() -> server.getInputStream().transferTo(client.getOutputStream()));
            }
        });
    }

    String uri() {
        return "thrift://127.0.0.1:" + listener.getLocalPort();
    }

    void dropConnections() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        dropConnections();
    }

    private static void inBackground(Task task) {
        new Thread(() -> {
                    try {
                        task.run();
                    } catch (IOException ignored) {
                        // Closing a socket is how each task is ended.
                    }
                })
                .start();
    }
}
