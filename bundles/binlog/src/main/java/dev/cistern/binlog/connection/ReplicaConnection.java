package dev.cistern.binlog.connection;

import com.github.shyiko.mysql.binlog.network.Authenticator;
import com.github.shyiko.mysql.binlog.network.ClientCapabilities;
import com.github.shyiko.mysql.binlog.network.ServerException;
import com.github.shyiko.mysql.binlog.network.protocol.ErrorPacket;
import com.github.shyiko.mysql.binlog.network.protocol.GreetingPacket;
import com.github.shyiko.mysql.binlog.network.protocol.PacketChannel;
import com.github.shyiko.mysql.binlog.network.protocol.command.Command;
import com.github.shyiko.mysql.binlog.network.protocol.command.QueryCommand;
import com.github.shyiko.mysql.binlog.network.protocol.command.SSLRequestCommand;
import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.event.EventParser;
import dev.cistern.common.memory.HeapLimit;
import dev.cistern.common.memory.LargeRowLimiter;
import dev.cistern.mysql.connection.TlsNegotiator;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/**
 * A connection that speaks MySQL's protocol directly, for binlog dumps and snapshot queries. One thread uses it, and
 * any thread may close it.
 *
 * <p>{@code mysql-binlog-connector-java} authenticates and encodes commands. Its client class is not used, because that
 * class swallows listeners' exceptions, continues after an unreadable event, and reconnects by itself. Here the caller
 * pulls each packet, so every failure reaches the caller.
 */
final class ReplicaConnection implements AutoCloseable {

    /** The first byte of an EOF packet, which ends a result set or a dump. */
    static final int EOF_MARKER = 0xFE;

    private static final int ERROR_MARKER = 0xFF;
    private static final int READ_TIMEOUT_MILLIS = 20_000;
    /**
     * The heartbeat period is in nanoseconds. The long write timeout keeps the server from dropping the connection
     * while Cistern waits for slow storage.
     */
    private static final String SESSION_SETUP =
            "SET @master_binlog_checksum = 'CRC32', @source_binlog_checksum = 'CRC32',"
                    + " @master_heartbeat_period = 1000000000, @source_heartbeat_period = 1000000000,"
                    + " @mariadb_slave_capability = 4, SESSION net_write_timeout = 3600";

    /**
     * OceanBase's binlog service accepts one assignment per statement. Its heartbeat period is short because a
     * heartbeat can end a scan to the end of the binlog.
     */
    private static final List<String> OCEANBASE_SESSION_SETUP = List.of(
            "SET @master_binlog_checksum = 'CRC32'",
            "SET @master_heartbeat_period = 200000000",
            "SET net_write_timeout = 3600");

    private final MySqlEndpoint endpoint;
    private final Socket socket;
    private final PacketChannel channel;
    private final PacketReader packets;

    ReplicaConnection(MySqlEndpoint endpoint, Socket socket, TlsNegotiator tls, int timeoutMillis) {
        this.endpoint = endpoint;
        this.socket = socket;
        try {
            socket.connect(new InetSocketAddress(endpoint.host(), endpoint.port()), timeoutMillis);
            socket.setSoTimeout(READ_TIMEOUT_MILLIS);
            channel = new Ed25519Channel(socket, endpoint.password());
            byte[] greeting = channel.read();
            throwIfError(new ByteReader(greeting));
            GreetingPacket handshake = new GreetingPacket(greeting);
            Socket transport = tls.usesTls() ? upgradeToTls(handshake) : socket;
            new Authenticator(handshake, channel, null, endpoint.user(), endpoint.password()).authenticate();
            channel.authenticationComplete();
            (endpoint.isOceanBase() ? OCEANBASE_SESSION_SETUP : List.of(SESSION_SETUP)).forEach(this::execute);
            // The server sends nothing until the next command, so the library's buffer is empty and can be bypassed.
            packets = new PacketReader(transport.getInputStream(), this::closeAndTranslate);
        } catch (IOException e) {
            throw closeAndTranslate(e);
        }
    }

    void execute(String sql) {
        try {
            channel.write(new QueryCommand(sql));
            throwIfError(new ByteReader(channel.read()));
        } catch (IOException e) {
            throw closeAndTranslate(e);
        }
    }

    void send(Command command) {
        try {
            channel.write(command);
        } catch (IOException e) {
            throw closeAndTranslate(e);
        }
    }

    /** Returns the next complete payload of a query's response. The result is valid until the next call. */
    ByteReader nextPayload() {
        try {
            ByteReader start = packets.next();
            throwIfError(start);
            if (!packets.hasUnread()) {
                return start;
            }
            LargeRowLimiter.reserve(
                    (long) start.remaining() + packets.unreadBytes().orElse(HeapLimit.MAX_BYTES));
            ByteWriter payload = new ByteWriter().put(start.array(), start.position(), start.remaining());
            byte[] chunk = new byte[EventParser.BUFFER_BYTES];
            // A row that is too large is still read to its end, without being kept, so that the error can state its
            // size.
            long size = payload.size();
            for (int count = packets.read(chunk); count >= 0; count = packets.read(chunk)) {
                size += count;
                payload.put(chunk, 0, size > HeapLimit.MAX_BYTES ? 0 : count);
            }
            if (size > HeapLimit.MAX_BYTES) {
                throw HeapLimit.tooLarge("A row", size);
            }
            return new ByteReader(payload.array(), 0, payload.size());
        } catch (IOException e) {
            throw closeAndTranslate(e);
        }
    }

    /** Replaces the default read timeout, which relies on heartbeats and is too short for a slow query. */
    ReplicaConnection withReadTimeout(int millis) {
        try {
            socket.setSoTimeout(millis);
            return this;
        } catch (IOException e) {
            throw closeAndTranslate(e);
        }
    }

    /** Returns the next event, which is valid until the next call, or null if the server has ended the dump. */
    @Nullable
    Event nextEvent(EventParser parser) {
        try {
            ByteReader packet = packets.next();
            throwIfError(packet);
            int marker = packet.u8();
            if (marker == EOF_MARKER) {
                return null;
            }
            if (marker != 0) {
                throw new IOException("a packet starts with the unknown byte " + marker);
            }
            return packets.hasUnread()
                    ? parser.parseStreamed(packet.array(), packet.position(), packet.remaining(), packets)
                    : parser.parse(packet.array(), packet.position(), packet.remaining());
        } catch (IOException e) {
            throw closeAndTranslate(e);
        }
    }

    @Override
    public void close() {
        closeQuietly(socket);
    }

    static void closeQuietly(AutoCloseable connection) {
        try {
            connection.close();
        } catch (Exception e) {
            System.getLogger(ReplicaConnection.class.getName())
                    .log(System.Logger.Level.DEBUG, "A connection did not close cleanly", e);
        }
    }

    private Socket upgradeToTls(GreetingPacket handshake) throws IOException {
        if ((handshake.getServerCapabilities() & ClientCapabilities.SSL) == 0) {
            throw new SSLException("the server does not offer TLS");
        }
        SSLRequestCommand request = new SSLRequestCommand();
        request.setCollation(handshake.getServerCollation());
        channel.write(request);
        SSLSocket secured = endpoint.tls().wrap(socket, endpoint.host());
        channel.upgradeToSSL(plain -> secured, null);
        return secured;
    }

    private static void throwIfError(ByteReader packet) throws IOException {
        if (!packet.hasRemaining()) {
            throw new IOException("a packet is empty");
        }
        if ((packet.array()[packet.position()] & 0xFF) == ERROR_MARKER) {
            packet.skip(1);
            ErrorPacket error = new ErrorPacket(packet.bytes(packet.remaining()));
            throw new ServerException(error.getErrorMessage(), error.getErrorCode(), error.getSqlState());
        }
    }

    CisternException closeAndTranslate(IOException cause) {
        close();
        return cause instanceof ServerException refusal
                ? MySqlErrors.of(endpoint, refusal.getErrorCode(), String.valueOf(refusal.getMessage()))
                        .because(cause)
                : MySqlErrors.unreachable(endpoint, cause);
    }
}
