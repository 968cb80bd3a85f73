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

/** Clients of one store that behave badly, on plain sockets to the loopback port of its installation. */
final class MisbehavingClients implements AutoCloseable {
    /** How a client behaves until it is made to leave. */
    enum Habit {
        /** Reads a little at a time. */
        TRICKLES,
        /** Reads the status, and then nothing. */
        STALLS,
        /** Follows from the log's end, and never reads on. */
        FOLLOWS,
        /** Resets the connection as soon as the answer has begun. */
        RESETS,
        SENDS_HALF_A_HEADER,
        SENDS_HALF_A_BODY
    }

    /** Small, so that the server soon has to wait. */
    private static final int RECEIVE_BUFFER_BYTES = 4096;

    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final StoreClient store;
    private final List<Socket> sockets = new ArrayList<>();
    private final List<Socket> trickling = new CopyOnWriteArrayList<>();
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final ScheduledFuture<?> trickle = timer.scheduleWithFixedDelay(this::sip, 0, 100, TimeUnit.MILLISECONDS);

    MisbehavingClients(StoreClient store) {
        this.store = store;
    }

    /** Adds as many clients of each habit. */
    MisbehavingClients addOfEach(int count) {
        for (Habit habit : Habit.values()) {
            add(habit, count);
        }
        return this;
    }

    /** Those that read start at the earliest record. */
    MisbehavingClients add(Habit habit, int count) {
        return add(habit, count, habit == Habit.FOLLOWS ? "latest" : "earliest");
    }

    /** Sends all requests at once, and fails unless each stream is granted. */
    MisbehavingClients add(Habit habit, int count, String from) {
        try {
            int first = sockets.size();
            for (int i = 0; i < count; i++) {
                connect().getOutputStream().write(request(habit, from).getBytes(UTF_8));
            }
            for (Socket socket : sockets.subList(first, sockets.size())) {
                behave(habit, socket);
            }
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** All leave without a word: every other one with a reset. */
    void vanish() {
        trickling.clear();
        try {
            for (int i = 0; i < sockets.size(); i++) {
                leave(sockets.get(i), i % 2 == 0);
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
        vanish();
    }

    private Socket connect() throws IOException {
        Socket socket = new Socket();
        sockets.add(socket);
        socket.setReceiveBufferSize(RECEIVE_BUFFER_BYTES);
        socket.setSoTimeout((int) PATIENCE.toMillis());
        socket.connect(new InetSocketAddress(
                InetAddress.getLoopbackAddress(), store.api().port()));
        return socket;
    }

    private String request(Habit habit, String from) {
        Api api = store.api();
        String headers = " HTTP/1.1\r\nHost: localhost\r\nAuthorization: Basic "
                + Base64.getEncoder().encodeToString((api.user() + ":" + api.password()).getBytes(UTF_8)) + "\r\n";
        return switch (habit) {
            case SENDS_HALF_A_HEADER -> "GET " + store.path() + headers + "Acce";
            case SENDS_HALF_A_BODY ->
                "PUT " + store.path() + "/consumers/unruly" + headers + "Content-Length: 100\r\n\r\n{\"offset\": 0";
            default -> "GET " + store.path() + "/records?follow=true&from=" + from + headers + "\r\n";
        };
    }

    private void behave(Habit habit, Socket socket) throws IOException {
        if (habit == Habit.SENDS_HALF_A_HEADER || habit == Habit.SENDS_HALF_A_BODY) {
            return;
        }
        String status = new String(socket.getInputStream().readNBytes("HTTP/1.1 200".length()), UTF_8);
        // Retention may remove the earliest record just as it is asked for.
        if (!status.endsWith("200") && !status.endsWith("410")) {
            throw new IllegalStateException("A stream was answered with " + status);
        }
        if (habit == Habit.RESETS) {
            leave(socket, true);
        } else if (habit == Habit.TRICKLES) {
            trickling.add(socket);
        }
    }

    private void sip() {
        for (Socket socket : trickling) {
            try {
                socket.getInputStream()
                        .skipNBytes(Math.min(512, socket.getInputStream().available()));
            } catch (IOException cutOff) {
                trickling.remove(socket);
            }
        }
    }

    private static void leave(Socket socket, boolean reset) throws IOException {
        if (reset && !socket.isClosed()) {
            socket.setSoLinger(true, 0);
        }
        socket.close();
    }
}
