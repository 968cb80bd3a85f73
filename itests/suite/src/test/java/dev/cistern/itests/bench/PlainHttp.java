package dev.cistern.itests.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.StoreClient;
import java.io.BufferedReader;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Base64;
import java.util.zip.CRC32C;

/**
 * A minimal HTTP client. It shares the CPUs with the engine under test, so it does as little as
 * possible.
 */
final class PlainHttp {
    private static final int BLANK_LINE = 0x0d0a0d0a;

    private PlainHttp() {}

    /** Requests records and returns the response body. HTTP/1.0 avoids chunked encoding. */
    static InputStream records(StoreClient store, String query) throws IOException {
        return get(store, "/records?" + query);
    }

    static InputStream get(StoreClient store, String suffix) throws IOException {
        Api api = store.api();
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), api.port());

        String request = "GET " + store.path() + suffix + " HTTP/1.0\r\nAuthorization: Basic " + loginOf(api);
        socket.getOutputStream().write((request + "\r\n\r\n").getBytes(UTF_8));
        InputStream in = socket.getInputStream();
        String status = new String(in.readNBytes("HTTP/1.1 200".length()), UTF_8);
        if (!status.endsWith(" 200")) {
            throw new IOException(status + new String(in.readAllBytes(), UTF_8));
        }
        DataInputStream headers = new DataInputStream(in);
        int lastFour = 0;
        while (lastFour != BLANK_LINE) {
            lastFour = lastFour << 8 | headers.readUnsignedByte();
        }
        return in;
    }

    /** Sends a PUT on an open connection, and waits for its status. It skips the rest of the previous response. */
    static void put(Socket socket, BufferedReader responses, StoreClient store, String suffix, String json)
            throws IOException {
        String head = "PUT " + store.path() + suffix + " HTTP/1.1\r\nHost: localhost\r\nAuthorization: Basic "
                + loginOf(store.api()) + "\r\nContent-Length: " + json.length();
        socket.getOutputStream().write((head + "\r\n\r\n" + json).getBytes(UTF_8));
        String status = responses
                .lines()
                .filter(line -> line.contains("HTTP/1.1 "))
                .findFirst()
                .orElse("no response");
        if (!status.contains(" 200 ")) {
            char[] details = new char[1024];
            throw new IOException(status + "\n" + new String(details, 0, Math.max(0, responses.read(details))));
        }
    }

    /** Reads a store's whole log, and returns the checksum of the response body. */
    static long checksum(StoreClient store) {
        return Await.unchecked(() -> {
            CRC32C crc = new CRC32C();
            byte[] buffer = new byte[256 << 10];
            try (InputStream in = records(store, "from=0")) {
                for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                    crc.update(buffer, 0, count);
                }
            }
            return crc.getValue();
        });
    }

    private static String loginOf(Api api) {
        return Base64.getEncoder().encodeToString((api.user() + ":" + api.password()).getBytes(UTF_8));
    }
}
