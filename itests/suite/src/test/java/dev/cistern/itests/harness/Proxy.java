package dev.cistern.itests.harness;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntToLongFunction;

/**
 * A TCP proxy on loopback in front of a test's server, which can cut or stall connections at any byte. Each direction
 * of each connection is copied by its own thread, and the test's thread controls them.
 */
public final class Proxy implements AutoCloseable {
    /** A target port that makes the proxy close every new connection. */
    public static final int NOWHERE = 0;

    private final ServerSocket listener;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final Set<Socket> stalled = ConcurrentHashMap.newKeySet();
    private volatile int serverPort;
    private volatile boolean stallsAtLimit;
    private final AtomicLong bytesUntilLimit = new AtomicLong(Long.MAX_VALUE);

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
                    threads.submit(() -> copy(client, server, count -> Long.MAX_VALUE));
                    threads.submit(() -> copy(server, client, count -> bytesUntilLimit.getAndAdd(-count)));
                } catch (ConnectException serverIsDown) {
                    client.close();
                }
            }
        });
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** Returns a copy of a store's settings, in which this proxy's port replaces the server's. */
    public Map<String, String> reroute(Map<String, String> settings) {
        return withPort(settings, serverPort, port());
    }

    static Map<String, String> withPort(Map<String, String> settings, int from, int to) {
        Map<String, String> rerouted = new HashMap<>(settings);
        rerouted.replaceAll((key, value) -> value.replaceAll("\\b" + from + "\\b", String.valueOf(to)));
        return rerouted;
    }

    /** Sends new connections to another server. */
    public void retarget(int port) {
        serverPort = port;
    }

    /** Discards all further traffic on the open connections, without closing them. */
    public void stall() {
        stalled.addAll(sockets);
    }

    /** Forwards the given number of further bytes from the server, then closes that connection. Blocks until then. */
    public void cutAfter(long bytes) {
        stallsAtLimit = false;
        awaitLimit(bytes);
    }

    /** Like {@link #cutAfter}, but it returns at once. */
    public void scheduleCutAfter(long bytes) {
        stallsAtLimit = false;
        bytesUntilLimit.set(bytes);
    }

    /** Like {@link #cutAfter}, but the connection goes silent in both directions, and neither end sees it close. */
    public void stallAfter(long bytes) {
        stallsAtLimit = true;
        awaitLimit(bytes);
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

    /** Sets the limit, and waits until a copying thread has reached it and reset it to the maximum. */
    private void awaitLimit(long bytes) {
        bytesUntilLimit.set(bytes);
        Await.until("the cut", () -> bytesUntilLimit.get() > bytes);
    }

    /** Copies one direction. {@code allowance} takes the size of a read, and returns how many bytes may still pass. */
    private Void copy(Socket from, Socket to, IntToLongFunction allowance) throws IOException {
        try (from) {
            byte[] buffer = new byte[16 << 10];
            for (int count = from.getInputStream().read(buffer);
                    count >= 0;
                    count = from.getInputStream().read(buffer)) {
                if (stalled.contains(from)) {
                    continue;
                }
                long allowed = allowance.applyAsLong(count);
                boolean cut = allowed <= count && !stallsAtLimit;
                if (allowed <= count) {
                    stalled.addAll(cut ? List.of() : List.of(from, to));
                    bytesUntilLimit.set(Long.MAX_VALUE);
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
