package dev.cistern.reader.oceanbase.connection;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.api.LoginRefusedException;
import dev.cistern.reader.oceanbase.decode.LogMessage;
import dev.cistern.reader.oceanbase.decode.LogMessageIterator;
import dev.cistern.reader.oceanbase.position.OceanBasePosition;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Locale;
import java.util.UUID;
import javax.net.ssl.SSLException;
import org.slf4j.LoggerFactory;

/** One subscription at the log proxy. One thread reads from it. Any thread may close it, which ends a blocked read. */
final class ProxyConnection implements MessageStream {
    private static final int CONNECT_TIMEOUT_MILLIS = 5000;
    private static final int HANDSHAKE_TIMEOUT_MILLIS = 60_000;
    private static final int REFUSED_CODE = 502;

    /** The version of the vendor's client whose handshake this class imitates. */
    private static final String CLIENT_VERSION = "1.1.2";

    private final OceanBaseEndpoint endpoint;
    private final Socket socket = new Socket();
    private DataInputStream in = new DataInputStream(InputStream.nullInputStream());
    private long startMicros;
    private boolean accepted;
    private boolean streaming;

    ProxyConnection(OceanBaseEndpoint endpoint) {
        this.endpoint = endpoint;
    }

    @Override
    public String open(long fromMicros, Duration firstMessageTimeout) {
        startMicros = fromMicros;
        try {
            socket.connect(endpoint.address(), CONNECT_TIMEOUT_MILLIS);
            socket.setSoTimeout(HANDSHAKE_TIMEOUT_MILLIS);
            socket.setKeepAlive(true);
            Socket transport = endpoint.wrapInTls(socket);
            // A client id stays in use until the proxy's process for it has ended, so each attempt uses a new id.
            String clientId = "cistern_" + UUID.randomUUID();
            String ip = socket.getLocalAddress().getHostAddress();
            String configuration = endpoint.handshakeConfiguration(fromMicros);
            transport.getOutputStream().write(ProxyPacket.handshake(ip, clientId, CLIENT_VERSION, configuration));
            in = new DataInputStream(new BufferedInputStream(transport.getInputStream(), 1 << 16));
            ProxyPacket response = read(ProxyPacket.HANDSHAKE_RESPONSE);
            if (response.number(1) != 0) {
                throw proxyError(response.number(1), "");
            }
            accepted = true;
            socket.setSoTimeout(millis(firstMessageTimeout));
            return "oblogproxy " + response.text(3);
        } catch (IOException e) {
            throw connectionFailure(e).because(e);
        }
    }

    @Override
    public LogMessageIterator next() {
        try {
            ProxyPacket packet = read(ProxyPacket.DATA);
            if (!streaming) {
                streaming = true;
                socket.setSoTimeout(millis(endpoint.idleTimeout()));
            }
            return packet.messages(endpoint.packetLimitBytes());
        } catch (IOException e) {
            throw connectionFailure(e).because(e);
        }
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            LoggerFactory.getLogger(ProxyConnection.class).debug("A connection did not close cleanly", e);
        }
    }

    private ProxyPacket read(int type) throws IOException {
        ProxyPacket packet;
        do {
            packet = ProxyPacket.read(in, endpoint.packetLimitBytes());
        } while (packet.type() == ProxyPacket.STATUS);
        if (packet.type() == ProxyPacket.ERROR) {
            throw proxyError(packet.number(1), packet.text(2));
        }
        if (packet.type() != type) {
            throw LogMessage.malformed(
                    "A packet is of type " + packet.type() + " where type " + type + " was expected");
        }
        return packet;
    }

    /** The proxy uses one error code for every refusal, so only its message tells the causes apart. */
    private CisternException proxyError(long code, String text) {
        String reason = "The log proxy at " + endpoint + " says: " + text + " (code " + code + ")";
        String lowerCaseText = text.toLowerCase(Locale.ROOT);
        if (lowerCaseText.contains("start timestamp")) {
            return CisternException.fatal(
                    reason + ". The log from " + startText() + " on is gone, so changes are lost",
                    "Continue after a gap with cdc:reposition to now, or to a later time");
        }
        if (lowerCaseText.contains("auth")) {
            // The proxy says the same while one of the root servers is down, so only the cluster can tell a wrong
            // password.
            try (OceanBaseSessions sessions = new OceanBaseSessions(endpoint)) {
                sessions.open();
            } catch (CisternException e) {
                if (e instanceof LoginRefusedException) {
                    return e;
                }
            }
            return CisternException.retry(
                    reason,
                    "Check the user and password, the proxy's own sys account, and that all root servers are up");
        }
        String remedy = code == REFUSED_CODE
                ? "Check rootservers or cluster.url, as the proxy reaches them"
                : "Cistern keeps trying; if this persists, check the proxy's log and its limit on clients";
        return CisternException.retry(reason, remedy);
    }

    private CisternException connectionFailure(IOException cause) {
        Throwable root = CisternException.rootOf(cause);
        boolean timedOut = root instanceof SocketTimeoutException;
        boolean networkFailed = timedOut || root instanceof SocketException || root instanceof EOFException;
        if (cause instanceof SSLException && !accepted && !networkFailed) {
            return CisternException.fatal(
                    "TLS with the log proxy at " + endpoint + " failed: " + root.getMessage(),
                    "Check that the proxy has channel_type set to tls, and check sslCa in url");
        }
        if (accepted && !streaming) {
            return CisternException.retry(
                    "The log proxy at " + endpoint
                            + (timedOut ? " sent nothing" : " closed the stream before any message") + " from "
                            + startText() + " on",
                    "If this repeats, the log of that time may be gone: check the proxy's log"
                            + " and BEGIN_SCN in GV$OB_LOG_STAT, and use cdc:reposition");
        }
        String detail = timedOut
                ? "it has fallen silent"
                : root instanceof UnknownHostException
                        ? "the host name is unknown"
                        : requireNonNullElse(root.getMessage(), "the connection was closed");
        return CisternException.retry(
                "Cannot reach the log proxy at " + endpoint + ": " + detail,
                "Check the host and port in url, that the proxy is running, and whether it needs TLS");
    }

    private String startText() {
        return startMicros == 0 ? "now" : new OceanBasePosition(endpoint.tenant(), startMicros).text();
    }

    private static int millis(Duration time) {
        return (int) Math.max(1, Math.min(Integer.MAX_VALUE, time.toMillis()));
    }
}
