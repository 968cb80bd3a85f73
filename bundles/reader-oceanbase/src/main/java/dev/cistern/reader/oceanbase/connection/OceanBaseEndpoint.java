package dev.cistern.reader.oceanbase.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Source;
import dev.cistern.api.settings.Setting;
import dev.cistern.common.memory.HeapShare;
import dev.cistern.mysql.connection.TlsOptions;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The log proxy's address, and the settings that the handshake sends to it. Immutable. */
public final class OceanBaseEndpoint {
    public static final Setting<String> ROOT_SERVERS = Setting.text(
            "rootservers",
            "",
            "The cluster's root servers as the proxy reaches them: ip:rpc_port:sql_port, joined by ;");
    public static final Setting<String> CLUSTER_URL =
            Setting.text("cluster.url", "", "The URL of the cluster's config server, instead of rootservers");
    public static final Setting<Long> PACKET_LIMIT = Setting.size(
            "packet.limit",
            null,
            64 << 10,
            "The largest packet that is accepted from the proxy; by default a quarter of the heap");
    public static final Setting<Duration> IDLE_TIMEOUT = Setting.duration(
            "idle.timeout",
            "30s",
            "How long the proxy may send nothing, after its first message, before the store reconnects");

    private static final int DEFAULT_PORT = 2983;

    private final Source source;
    private final TlsOptions tls;

    /** Validates the settings. The handshake separates its values with spaces, and cannot escape a space. */
    public OceanBaseEndpoint(Source source) {
        this.source = source;
        if (source.host().isEmpty() || !source.path().matches("[\\w$-]+")) {
            throw CisternException.invalid(
                    "The url lacks the host, or the name of one tenant", "Write it as oceanbase://host:2983/tenant");
        }
        if (!source.user().matches("[^\\s@#]+(@" + Pattern.quote(source.path()) + "(#\\S*)?)?")) {
            throw CisternException.invalid(
                    "The setting user is missing, holds a space, or names another tenant than url",
                    "Set user and password to an account of " + source.path());
        }
        String servers = rootServers();
        String url = source.settings().get(CLUSTER_URL);
        if (servers.isEmpty() == url.isEmpty()) {
            throw CisternException.invalid(
                    "Exactly one of the settings rootservers and cluster.url is needed",
                    "Set either rootservers, such as 10.0.0.1:2882:2881, or cluster.url");
        }
        if (url.isEmpty()
                ? !Stream.of(servers.split(";", -1)).allMatch(server -> server.matches("\\S+:\\d+:\\d+"))
                : !url.matches("\\S+")) {
            throw CisternException.invalid(
                    "The setting " + (url.isEmpty() ? "rootservers" : "cluster.url") + " is malformed",
                    "Give ip:rpc_port:sql_port joined by ;, or a URL without spaces");
        }
        tls = TlsOptions.of(source.options());
    }

    public String tenant() {
        return source.path();
    }

    /** The host and port, without credentials. */
    @Override
    public String toString() {
        return source.address(DEFAULT_PORT);
    }

    InetSocketAddress address() {
        return new InetSocketAddress(source.host(), source.port() < 0 ? DEFAULT_PORT : source.port());
    }

    /** The protocol cannot negotiate TLS, so TLS is used only if the URL requires it. */
    Socket wrapInTls(Socket plain) throws IOException {
        return tls.mode() == TlsOptions.Mode.DISABLED || tls.mode() == TlsOptions.Mode.PREFERRED
                ? plain
                : tls.wrap(plain, source.host());
    }

    String user() {
        return source.user().replaceFirst("@.*", "") + "@" + tenant();
    }

    int packetLimitBytes() {
        return (int) Math.min(1L << 30, source.settings().find(PACKET_LIMIT).orElse((long) HeapShare.PACKET.bytes()));
    }

    Duration idleTimeout() {
        return source.settings().get(IDLE_TIMEOUT);
    }

    /**
     * The subscription's configuration. It requests the whole tenant, because some versions of the proxy ignore a
     * narrower list of tables.
     *
     * @param startMicros the commit time to start from, or 0 for now
     */
    String handshakeConfiguration(long startMicros) {
        String url = source.settings().get(CLUSTER_URL);
        return String.join(
                " ",
                url.isEmpty() ? "rootserver_list=" + rootServers() : "cluster_url=" + url,
                "cluster_user=" + user(),
                "cluster_password=" + hashedPassword(),
                "tb_white_list=" + tenant() + ".*.*",
                "tb_black_list=|",
                "first_start_timestamp=" + startMicros / 1_000_000,
                "first_start_timestamp_us=" + startMicros,
                "timezone=+00:00",
                "working_mode=storage",
                "enable_convert_timestamp_to_unix_timestamp=1",
                "enable_output_by_table_def=1",
                "enable_output_trans_order_by_sql_operation=1",
                "sort_trans_participants=1",
                "enable_output_invisible_column=1");
    }

    private String hashedPassword() {
        try {
            byte[] password = source.password().getBytes(UTF_8);
            byte[] hash = MessageDigest.getInstance("SHA-1").digest(password);
            return HexFormat.of().withUpperCase().formatHex(hash);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private String rootServers() {
        String servers = source.settings().get(ROOT_SERVERS);
        return servers.replaceAll("\\s*[;,]\\s*", ";").replaceFirst(";$", "");
    }
}
