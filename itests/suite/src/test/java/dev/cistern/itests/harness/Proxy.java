package dev.cistern.itests.harness;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/** A loopback proxy in front of a test's own server, which can cut or stall its connections in the middle of anything. */
public final class Proxy implements AutoCloseable {
    /** As a target, it makes the proxy close every new connection. */
    public static final int NOWHERE = 0;

    private final ServerSocket listener;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final Set<Socket> stalled = ConcurrentHashMap.newKeySet();
    private volatile int serverPort;
    private volatile boolean silently;
    private final AtomicLong bytesUntilCut = new AtomicLong(Long.MAX_VALUE);

    public Proxy(int firstPort) throws IOException {
        serverPort = firstPort;
        listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        threads.submit(() -> {
            while (true) {
                Socket client = listener.accept();
                int port = serverPort;
                if (port == NOWHERE) {
                    client.close();
                    continue;
                }
                try {
                    Socket server = new Socket(InetAddress.getLoopbackAddress(), port);
                    client.setTcpNoDelay(true);
                    server.setTcpNoDelay(true);
                    sockets.addAll(List.of(client, server));
                    threads.submit(() -> copy(client, server, false));
                    threads.submit(() -> copy(server, client, true));
                } catch (ConnectException serverIsDown) {
                    client.close();
                }
            }
        });
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** Sends new connections to another server. */
    public void retarget(int port) {
        serverPort = port;
    }

    /** Lets the open connections fall silent without closing them. */
    public void stall() {
        stalled.addAll(sockets);
    }

    /** Lets this many more bytes from the server through, and returns once it has cut the connection there. */
    public void cutAfter(long bytes) {
        breakAfter(bytes, false);
    }

    /** As {@link #cutAfter}, but the connection falls silent in both directions, and neither end learns of a close. */
    public void stallAfter(long bytes) {
        breakAfter(bytes, true);
    }

    public void cutAll() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cutAll();
        threads.shutdownNow();
    }

    private void breakAfter(long bytes, boolean silent) {
        silently = silent;
        bytesUntilCut.set(bytes);
        Await.until("the cut", () -> bytesUntilCut.get() > bytes);
    }

    private Void copy(Socket from, Socket to, boolean counted) throws IOException {
        try (from) {
            byte[] buffer = new byte[16 << 10];
            for (int count = from.getInputStream().read(buffer);
                    count >= 0;
                    count = from.getInputStream().read(buffer)) {
                if (stalled.contains(from)) {
                    continue;
                }
                long allowed = counted ? bytesUntilCut.getAndAdd(-count) : Long.MAX_VALUE;
                boolean cut = allowed <= count && !silently;
                if (allowed <= count) {
                    stalled.addAll(cut ? List.of() : List.of(from, to));
                    bytesUntilCut.set(Long.MAX_VALUE);
                }
                to.getOutputStream().write(buffer, 0, (int) Math.max(0, Math.min(count, allowed)));
                if (cut) {
                    break;
                }
            }
        } finally {
            if (!stalled.contains(from)) {
                to.close();
            }
        }
        return null;
    }
}
