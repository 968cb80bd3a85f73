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
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/**
 * A replica's connection. The library logs in and encodes commands. Its client class is left out on purpose: that
 * swallows listeners' exceptions, goes on after an event that it could not read, and reconnects by itself. Here the
 * caller pulls each packet, so every failure reaches it.
 */
final class ReplicaConnection implements AutoCloseable {

    private static final int ERROR = 0xFF;
    private static final int END = 0xFE;
    private static final int READ_TIMEOUT_MILLIS = 20_000;
    /** The heartbeat is in nanoseconds. The write timeout lets slow storage hold the server up without being cut off. */
    private static final String SESSION = "SET @master_binlog_checksum = 'CRC32', @source_binlog_checksum = 'CRC32',"
            + " @master_heartbeat_period = 1000000000, @source_heartbeat_period = 1000000000,"
            + " @mariadb_slave_capability = 4, SESSION net_write_timeout = 3600";

    /** The binlog service understands one assignment at a time. Its heartbeat also ends a look ahead, so it is short. */
    private static final List<String> OCEANBASE_SESSION = List.of(
            "SET @master_binlog_checksum = 'CRC32'",
            "SET @master_heartbeat_period = 200000000",
            "SET net_write_timeout = 3600");

    private final MySqlEndpoint endpoint;
    private final Socket socket;
    private final PacketChannel channel;
    private final PacketReader packets;

    ReplicaConnection(MySqlEndpoint endpoint, Socket socket, boolean secure, int timeoutMillis) {
        this.endpoint = endpoint;
        this.socket = socket;
        try {
            socket.connect(new InetSocketAddress(endpoint.host(), endpoint.port()), timeoutMillis);
            socket.setSoTimeout(READ_TIMEOUT_MILLIS);
            channel = new PacketChannel(socket);
            byte[] greeting = channel.read();
            throwIfError(new ByteReader(greeting));
            GreetingPacket hello = new GreetingPacket(greeting);
            Socket link = secure ? upgrade(hello) : socket;
            new Authenticator(hello, channel, null, endpoint.user(), endpoint.password()).authenticate();
            channel.authenticationComplete();
            (endpoint.isOceanBase() ? OCEANBASE_SESSION : List.of(SESSION)).forEach(this::execute);
            // The server is silent until the next command, so the library's buffer is empty and can be bypassed.
            packets = new PacketReader(link.getInputStream(), this::failure);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    void execute(String sql) {
        try {
            channel.write(new QueryCommand(sql));
            throwIfError(new ByteReader(channel.read()));
        } catch (IOException e) {
            throw failure(e);
        }
    }

    void send(Command command) {
        try {
            channel.write(command);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** The next payload of a query's answer, valid until the next call. */
    ByteReader nextPayload() {
        try {
            ByteReader start = packets.next();
            throwIfError(start);
            if (!packets.hasRest()) {
                return start;
            }
            LargeRowLimiter.reserve(
                    (long) start.remaining() + packets.restBytes().orElse(HeapLimit.MAX_BYTES));
            ByteWriter whole = new ByteWriter().put(start.array(), start.position(), start.remaining());
            byte[] piece = new byte[EventParser.BUFFER_BYTES];
            long size = whole.size();
            for (int count = packets.read(piece); count >= 0; count = packets.read(piece)) {
                size += count;
                whole.put(piece, 0, size > HeapLimit.MAX_BYTES ? 0 : count);
            }
            if (size > HeapLimit.MAX_BYTES) {
                throw HeapLimit.refusal("A row", size);
            }
            return new ByteReader(whole.array(), 0, whole.size());
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** A query has no heartbeat, and may take longer than a dump may be silent. */
    ReplicaConnection withPatience(int millis) {
        try {
            socket.setSoTimeout(millis);
            return this;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** The next event, valid until the next call; null if the server has ended the dump. */
    @Nullable
    Event nextEvent(EventParser parser) {
        try {
            ByteReader packet = packets.next();
            throwIfError(packet);
            int marker = packet.u8();
            if (marker != 0 && marker != END) {
                throw new IOException("a packet starts with the unknown byte " + marker);
            }
            if (marker == END) {
                return null;
            }
            return packets.hasRest()
                    ? parser.parseStart(packet.array(), packet.position(), packet.remaining(), packets)
                    : parser.parse(packet.array(), packet.position(), packet.remaining());
        } catch (IOException e) {
            throw failure(e);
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

    private Socket upgrade(GreetingPacket hello) throws IOException {
        if ((hello.getServerCapabilities() & ClientCapabilities.SSL) == 0) {
            throw new SSLException(MySqlErrors.NO_TLS);
        }
        SSLRequestCommand request = new SSLRequestCommand();
        request.setCollation(hello.getServerCollation());
        channel.write(request);
        SSLSocket secured = endpoint.tls().wrap(socket, endpoint.host());
        channel.upgradeToSSL(plain -> secured, null);
        return secured;
    }

    private static void throwIfError(ByteReader packet) throws IOException {
        if (!packet.hasRemaining()) {
            throw new IOException("a packet is empty");
        }
        if ((packet.array()[packet.position()] & 0xFF) == ERROR) {
            packet.skip(1);
            ErrorPacket error = new ErrorPacket(packet.bytes(packet.remaining()));
            throw new ServerException(error.getErrorMessage(), error.getErrorCode(), error.getSqlState());
        }
    }

    CisternException failure(IOException cause) {
        close();
        return cause instanceof ServerException refusal
                ? MySqlErrors.of(endpoint, refusal.getErrorCode(), String.valueOf(refusal.getMessage()))
                        .because(cause)
                : MySqlErrors.unreachable(endpoint, cause);
    }
}
