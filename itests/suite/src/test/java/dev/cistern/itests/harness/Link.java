package dev.cistern.itests.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;

/** A TCP forwarder whose two directions can be held, as a network that drops packets holds them until TCP sends them again. */
public final class Link implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private volatile boolean holdsRequests;
    private volatile boolean holdsResponses;

    /** Forwards each connection to the loopback port that the supplier then gives. */
    public Link(InetSocketAddress address, IntSupplier target) throws IOException {
        listener.setReuseAddress(true);
        listener.bind(address);
        threads.submit(() -> {
            while (true) {
                Socket client = listener.accept();
                threads.submit(() -> forward(client, target.getAsInt()));
            }
        });
    }

    public int port() {
        return listener.getLocalPort();
    }

    public void holdRequests(boolean held) {
        holdsRequests = held;
    }

    public void holdResponses(boolean held) {
        holdsResponses = held;
    }

    public void cutAll() {
        sockets.forEach(socket -> Await.unchecked(() -> {
            socket.close();
            return sockets.remove(socket);
        }));
    }

    @Override
    public void close() {
        cutAll();
        threads.shutdownNow();
        try {
            listener.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Void forward(Socket client, int port) throws IOException {
        try (client;
                Socket server = new Socket(InetAddress.getLoopbackAddress(), port)) {
            sockets.add(client);
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            threads.submit(() -> copy(server, client, () -> holdsResponses));
            return copy(client, server, () -> holdsRequests);
        } finally {
            sockets.remove(client);
        }
    }

    private static Void copy(Socket from, Socket to, BooleanSupplier held) throws IOException {
        try (to) {
            byte[] buffer = new byte[64 << 10];
            for (int count = 0; count >= 0; count = from.getInputStream().read(buffer)) {
                while (held.getAsBoolean()) {
                    Await.pause(Duration.ofMillis(20));
                }
                to.getOutputStream().write(buffer, 0, count);
            }
        }
        return null;
    }
}
