package dev.cistern.itests.harness;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/** A loopback proxy in front of a test's own server, which can cut its connections in the middle of anything. */
public final class Proxy implements AutoCloseable {
    private final ServerSocket listener;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final AtomicLong bytesUntilCut = new AtomicLong(Long.MAX_VALUE);

    public Proxy(int serverPort) throws IOException {
        listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        threads.submit(() -> {
            while (true) {
                Socket client = listener.accept();
                Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
                sockets.addAll(List.of(client, server));
                threads.submit(() -> copy(client, server, false));
                threads.submit(() -> copy(server, client, true));
            }
        });
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** Lets this many more bytes from the server through, and returns once it has cut the connection there. */
    public void cutAfter(long bytes) {
        bytesUntilCut.set(bytes);
        Await.until("the cut", () -> bytesUntilCut.get() > bytes);
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
        threads.shutdownNow();
    }

    private Void copy(Socket from, Socket to, boolean counted) throws IOException {
        try (from;
                to) {
            byte[] buffer = new byte[16 << 10];
            for (int count = from.getInputStream().read(buffer);
                    count >= 0;
                    count = from.getInputStream().read(buffer)) {
                long allowed = counted ? bytesUntilCut.getAndAdd(-count) : Long.MAX_VALUE;
                to.getOutputStream().write(buffer, 0, (int) Math.max(0, Math.min(count, allowed)));
                if (allowed <= count) {
                    bytesUntilCut.set(Long.MAX_VALUE);
                    break;
                }
            }
        }
        return null;
    }
}
