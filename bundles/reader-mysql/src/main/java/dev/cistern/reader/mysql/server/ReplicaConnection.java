package dev.cistern.reader.mysql.server;

import com.github.shyiko.mysql.binlog.network.Authenticator;
import com.github.shyiko.mysql.binlog.network.ServerException;
import com.github.shyiko.mysql.binlog.network.protocol.ErrorPacket;
import com.github.shyiko.mysql.binlog.network.protocol.GreetingPacket;
import com.github.shyiko.mysql.binlog.network.protocol.PacketChannel;
import com.github.shyiko.mysql.binlog.network.protocol.command.Command;
import com.github.shyiko.mysql.binlog.network.protocol.command.QueryCommand;
import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A replica's connection. The library logs in and encodes commands. Its client class is left out on purpose: that
 * swallows listeners' exceptions, goes on after an event that it could not read, and reconnects by itself. Here the
 * caller pulls each packet, so every failure reaches it.
 */
final class ReplicaConnection implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaConnection.class);

    private static final int ERROR = 0xFF;
    private static final int END = 0xFE;
    private static final int READ_TIMEOUT_MILLIS = 30_000;
    /** The heartbeat is in nanoseconds. The write timeout lets slow storage hold the server up without being cut off. */
    private static final String SESSION = "SET @master_binlog_checksum = 'CRC32', @source_binlog_checksum = 'CRC32',"
            + " @master_heartbeat_period = 1000000000, @source_heartbeat_period = 1000000000,"
            + " SESSION net_write_timeout = 3600";

    private final Endpoint endpoint;
    private final Socket socket;
    private final PacketChannel channel;
    private final PacketReader packets;

    ReplicaConnection(Endpoint endpoint, Socket socket, int timeoutMillis) {
        this.endpoint = endpoint;
        this.socket = socket;
        try {
            socket.connect(new InetSocketAddress(endpoint.host(), endpoint.port()), timeoutMillis);
            socket.setSoTimeout(READ_TIMEOUT_MILLIS);
            channel = new PacketChannel(socket);
            byte[] greeting = channel.read();
            throwIfError(new ByteReader(greeting));
            new Authenticator(new GreetingPacket(greeting), channel, null, endpoint.user(), endpoint.password())
                    .authenticate();
            channel.authenticationComplete();
            channel.write(new QueryCommand(SESSION));
            throwIfError(new ByteReader(channel.read()));
            // The server is silent until the next command, so the library's buffer is empty and can be bypassed.
            packets = new PacketReader(
                    socket.getInputStream(), Runtime.getRuntime().maxMemory());
        } catch (IOException e) {
            throw failure(e);
        }
    }

    void send(Command dump) {
        try {
            channel.write(dump);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** The next event's bytes, valid until the next call; null if the server has ended the dump. */
    @Nullable
    ByteReader nextEvent() {
        try {
            ByteReader packet = packets.next();
            throwIfError(packet);
            int marker = packet.u8();
            if (marker != 0 && marker != END) {
                throw new IOException("a packet starts with the unknown byte " + marker);
            }
            return marker == END ? null : packet;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    CisternException ended() {
        return failure(new EOFException("the server ended the binlog stream"));
    }

    @Override
    public void close() {
        closeQuietly(socket);
    }

    static void closeQuietly(AutoCloseable connection) {
        try {
            connection.close();
        } catch (Exception e) {
            LOG.debug("A connection did not close cleanly", e);
        }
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

    private CisternException failure(IOException cause) {
        close();
        return cause instanceof ServerException refusal
                ? ServerErrors.of(endpoint, refusal.getErrorCode(), String.valueOf(refusal.getMessage()))
                        .because(cause)
                : ServerErrors.unreachable(endpoint, cause);
    }
}
