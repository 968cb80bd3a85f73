package dev.cistern.itests.reliability;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.StoreClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;

/**
 * HTTP clients of one store that are slow, stall or disconnect abruptly. They use plain sockets to the installation's
 * loopback port. The test's thread adds and disconnects clients, and a timer thread reads for the slow ones.
 */
final class MisbehavingClients implements AutoCloseable {
    /** How a client behaves until it is disconnected. */
    enum Behaviour {
        /** Reads a little at a time. */
        TRICKLES,
        /** Reads the response's status code, and nothing more. */
        STALLS,
        /** Follows from the end of the log, and reads nothing after the status code. */
        FOLLOWS,
        /** Resets the connection as soon as the response has begun. */
        RESETS,
        SENDS_HALF_A_HEADER,
        SENDS_HALF_A_BODY
    }

    /** A small receive buffer makes the server's writes block early. */
    private static final int RECEIVE_BUFFER_BYTES = 4096;

    private static final Duration READ_TIMEOUT = Duration.ofSeconds(60);

    private final StoreClient store;
    private final List<Socket> sockets = new ArrayList<>();
    private final List<Socket> trickling = new CopyOnWriteArrayList<>();
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final ScheduledFuture<?> trickle =
            timer.scheduleWithFixedDelay(this::readALittle, 0, 100, TimeUnit.MILLISECONDS);

    MisbehavingClients(StoreClient store) {
        this.store = store;
    }

    /** Adds the given number of clients of every behaviour. */
    MisbehavingClients addOfEach(int count) {
        for (Behaviour behaviour : Behaviour.values()) {
            add(behaviour, count);
        }
        return this;
    }

    /** Adds clients that start at the earliest record, or at the latest for {@link Behaviour#FOLLOWS}. */
    MisbehavingClients add(Behaviour behaviour, int count) {
        return add(behaviour, count, behaviour == Behaviour.FOLLOWS ? "latest" : "earliest");
    }

    /** Sends all requests before reading any response, and fails if a stream is refused. */
    MisbehavingClients add(Behaviour behaviour, int count, String from) {
        try {
            int first = sockets.size();
            for (int i = 0; i < count; i++) {
                connect().getOutputStream().write(request(behaviour, from).getBytes(UTF_8));
            }
            for (Socket socket : sockets.subList(first, sockets.size())) {
                behave(behaviour, socket);
            }
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Closes all sockets without finishing their requests. Every second socket is closed with a TCP reset. */
    void disconnectAll() {
        trickling.clear();
        try {
            for (int i = 0; i < sockets.size(); i++) {
                if (i % 2 == 0) {
                    reset(sockets.get(i));
                } else {
                    sockets.get(i).close();
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        sockets.clear();
    }

    @Override
    public void close() {
        trickle.cancel(false);
        timer.shutdown();
        disconnectAll();
    }

    private Socket connect() throws IOException {
        Socket socket = new Socket();
        sockets.add(socket);
        socket.setReceiveBufferSize(RECEIVE_BUFFER_BYTES);
        socket.setSoTimeout((int) READ_TIMEOUT.toMillis());
        socket.connect(new InetSocketAddress(
                InetAddress.getLoopbackAddress(), store.api().port()));
        return socket;
    }

    private String request(Behaviour behaviour, String from) {
        Api api = store.api();
        String headers = " HTTP/1.1\r\nHost: localhost\r\nAuthorization: Basic "
                + Base64.getEncoder().encodeToString((api.user() + ":" + api.password()).getBytes(UTF_8)) + "\r\n";
        return switch (behaviour) {
            case SENDS_HALF_A_HEADER -> "GET " + store.path() + headers + "Acce";
            case SENDS_HALF_A_BODY ->
                "PUT " + store.path() + "/consumers/unruly" + headers + "Content-Length: 100\r\n\r\n{\"offset\": 0";
            default -> "GET " + store.path() + "/records?follow=true&from=" + from + headers + "\r\n";
        };
    }

    private void behave(Behaviour behaviour, Socket socket) throws IOException {
        if (behaviour == Behaviour.SENDS_HALF_A_HEADER || behaviour == Behaviour.SENDS_HALF_A_BODY) {
            return;
        }
        String status = new String(socket.getInputStream().readNBytes("HTTP/1.1 200".length()), UTF_8);
        // 410 is allowed, because retention may remove the earliest record just as it is requested.
        if (!status.endsWith("200") && !status.endsWith("410")) {
            throw new IllegalStateException("A stream was answered with " + status);
        }
        if (behaviour == Behaviour.RESETS) {
            reset(socket);
        } else if (behaviour == Behaviour.TRICKLES) {
            trickling.add(socket);
        }
    }

    private void readALittle() {
        for (Socket socket : trickling) {
            try {
                socket.getInputStream()
                        .skipNBytes(Math.min(512, socket.getInputStream().available()));
            } catch (IOException cutOff) {
                trickling.remove(socket);
            }
        }
    }

    private static void reset(Socket socket) throws IOException {
        if (!socket.isClosed()) {
            socket.setSoLinger(true, 0);
        }
        socket.close();
    }
}
