package dev.cistern.itests.harness;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** A TCP proxy on loopback that adds a round trip of 20 ms, as between regions. Up to 8 MB can be on their way in each direction. */
public final class DelayingProxy implements AutoCloseable {
    private static final long ONE_WAY_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final int PACKET_BYTES = 64 << 10;
    private static final int MAX_PACKETS = 128;

    /** A packet without bytes ends the stream. */
    private record Packet(byte[] bytes, long dueNanos) {}

    private final ServerSocket listener =
            Await.unchecked(() -> new ServerSocket(0, 50, InetAddress.getLoopbackAddress()));
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final int serverPort;

    public DelayingProxy(int serverPort) {
        this.serverPort = serverPort;
        threads.submit(() -> {
            while (true) {
                Socket client = listener.accept();
                Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
                forward(client, server);
                forward(server, client);
            }
        });
    }

    /** Returns a copy of the settings, in which this proxy's port replaces the server's. */
    public Map<String, String> reroute(Map<String, String> settings) {
        return Proxy.withPort(settings, serverPort, listener.getLocalPort());
    }

    @Override
    public void close() {
        threads.shutdownNow();
        Await.unchecked(() -> {
            listener.close();
            return listener;
        });
    }

    private void forward(Socket from, Socket to) throws IOException {
        to.setTcpNoDelay(true);
        BlockingQueue<Packet> packets = new ArrayBlockingQueue<>(MAX_PACKETS);
        threads.submit(() -> {
            try {
                byte[] buffer = new byte[PACKET_BYTES];
                for (int count; (count = from.getInputStream().read(buffer)) > 0; ) {
                    packets.put(new Packet(Arrays.copyOf(buffer, count), System.nanoTime() + ONE_WAY_NANOS));
                }
                return from;
            } finally {
                packets.put(new Packet(new byte[0], 0));
            }
        });
        threads.submit(() -> {
            try (to) {
                for (Packet packet = packets.take(); packet.bytes.length > 0; packet = packets.take()) {
                    while (packet.dueNanos > System.nanoTime()) {
                        LockSupport.parkNanos(packet.dueNanos - System.nanoTime());
                    }
                    to.getOutputStream().write(packet.bytes);
                }
                return to;
            }
        });
    }
}
