package dev.cistern.reader.oceanbase.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Source;
import dev.cistern.api.settings.Setting;
import dev.cistern.api.settings.Settings;
import dev.cistern.common.files.JarLoaders;
import dev.cistern.common.memory.HeapShare;
import dev.cistern.mysql.connection.TlsOptions;
import dev.cistern.support.jdbc.DriverLoader;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The addresses and accounts of a store: those of the log proxy or, with {@code library}, those of the cluster itself. Immutable. */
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

    public static final Setting<Path> LIBRARY = new Setting<>(
            "library",
            null,
            "OceanBase's libobcdc.so, with which the store needs no proxy; url then names the cluster's SQL port",
            JarLoaders::resolve);
    public static final Setting<String> LIBRARY_OPTIONS = Setting.text(
            "library.options", "", "Further options of libobcdc, such as memory_limit=4G, separated by spaces");
    public static final Setting<String> SYS_USER = Setting.text(
            "sys.user", "", "An account of the sys tenant, which libobcdc needs with rootservers or cluster.url");
    public static final Setting<String> SYS_PASSWORD = Setting.text("sys.password", "", "The password of sys.user");
    public static final Setting<String> SQL_ADDRESS = Setting.text(
            "sql.address", "", "The host:port at which snapshots query the tenant; by default the first root server's");
    public static final Setting<Path> DRIVER_FOLDER = DriverLoader.folderSetting("oceanbase");
    public static final Setting<Boolean> ORACLE_MODE = new Setting<>(
            "tenant.mode", "mysql", "The tenant's mode, mysql or oracle, which decides its dialect of SQL", text -> {
                if (!text.matches("(?i)mysql|oracle")) {
                    throw new IllegalArgumentException("mysql or oracle");
                }
                return text.equalsIgnoreCase("oracle");
            });

    /** What makes the library's messages carry values, columns and order as the decoder expects them. */
    private static final List<String> MESSAGE_OPTIONS = List.of(
            "tb_black_list=|",
            "timezone=+00:00",
            "working_mode=storage",
            "enable_convert_timestamp_to_unix_timestamp=1",
            "enable_output_by_table_def=1",
            "enable_output_trans_order_by_sql_operation=1",
            "sort_trans_participants=1",
            "enable_output_invisible_column=1");

    private static final int PROXY_PORT = 2983;
    private static final int SQL_PORT = 2881;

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
        boolean namesNoCluster = servers.isEmpty() && url.isEmpty();
        if (servers.isEmpty() == url.isEmpty() && !(namesNoCluster && library().isPresent())) {
            throw CisternException.invalid(
                    "Exactly one of the settings rootservers and cluster.url is needed",
                    "Set either rootservers, such as 10.0.0.1:2882:2881, or cluster.url");
        }
        if (url.isEmpty()
                ? !namesNoCluster
                        && !Stream.of(servers.split(";", -1)).allMatch(server -> server.matches("\\S+:\\d+:\\d+"))
                : !url.matches("\\S+")) {
            throw CisternException.invalid(
                    "The setting " + (url.isEmpty() ? "rootservers" : "cluster.url") + " is malformed",
                    "Give ip:rpc_port:sql_port joined by ;, or a URL without spaces");
        }
        if (!source.settings().get(SQL_ADDRESS).matches("([\\w.-]+:\\d+|\\[[\\w:.]+]:\\d+)?")
                || !source.settings().get(LIBRARY_OPTIONS).matches("(\\w+=\\S+( +|$))*")) {
            throw CisternException.invalid(
                    "The setting sql.address or library.options is malformed",
                    "Write them like host:2881, and like memory_limit=4G log_level=WARN");
        }
        if (library().isPresent()
                && !namesNoCluster
                && source.settings().get(SYS_USER).isEmpty()) {
            throw CisternException.invalid(
                    "With rootservers or cluster.url, the library logs in to the sys tenant",
                    "Set sys.user and sys.password; or remove that setting, if the library has tenant_endpoint");
        }
        tls = TlsOptions.of(source.options());
    }

    public String tenant() {
        return source.path();
    }

    public boolean isOracleMode() {
        return source.settings().get(ORACLE_MODE);
    }

    /** Where the tenant takes queries. Empty if the store knows only a proxy and a config server. */
    public Optional<String> sqlAddress() {
        return Stream.of(
                        source.settings().get(SQL_ADDRESS),
                        library().isPresent() ? toString() : "",
                        rootServers().split(";", -1)[0].replaceFirst(":\\d+(:\\d+)$", "$1"))
                .filter(address -> !address.isEmpty())
                .findFirst();
    }

    /** The host and port, without credentials. */
    @Override
    public String toString() {
        return source.address(library().isPresent() ? SQL_PORT : PROXY_PORT);
    }

    /** The command that the user has yet to run before the library can be used. */
    public Optional<String> buildCommand() {
        return libraryProgram().flatMap(LibraryProgram::buildCommand);
    }

    Optional<LibraryProgram> libraryProgram() {
        return library().map(file -> new LibraryProgram(file, source.settings().get(DRIVER_FOLDER)));
    }

    Source source() {
        return source;
    }

    Optional<Path> library() {
        return source.settings().find(LIBRARY);
    }

    InetSocketAddress address() {
        return new InetSocketAddress(source.host(), source.port() < 0 ? PROXY_PORT : source.port());
    }

    /** The protocol cannot negotiate TLS, so TLS is used only if the URL requires it. */
    Socket wrapInTls(Socket plain) throws IOException {
        return tls.mode() == TlsOptions.Mode.DISABLED || tls.mode() == TlsOptions.Mode.PREFERRED
                ? plain
                : tls.wrap(plain, source.host());
    }

    /** The URL's TLS mode applies to queries too, in the terms of OceanBase's driver. */
    Map<String, String> driverTlsOptions() {
        if (tls.mode() == TlsOptions.Mode.DISABLED || tls.mode() == TlsOptions.Mode.PREFERRED) {
            return Map.of();
        }
        Map<String, String> options = new HashMap<>(Map.of(
                "useSSL",
                "true",
                "trustServerCertificate",
                String.valueOf(tls.mode() == TlsOptions.Mode.REQUIRED),
                "disableSslHostnameVerification",
                String.valueOf(tls.mode() != TlsOptions.Mode.VERIFY_IDENTITY)));
        options.putAll(tls.driverOptions());
        options.remove("sslMode");
        return options;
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
        return String.join(
                " ",
                cluster(),
                "cluster_user=" + user(),
                "cluster_password=" + hashedPassword(),
                "tb_white_list=" + tenant() + ".*.*",
                "first_start_timestamp=" + startMicros / 1_000_000,
                "first_start_timestamp_us=" + startMicros,
                String.join(" ", MESSAGE_OPTIONS));
    }

    /** The lines of the library's configuration file, which has the password in plain text. */
    List<String> libraryConfiguration() {
        Settings settings = source.settings();
        List<String> login = settings.get(SYS_USER).isEmpty()
                ? List.of("tenant_endpoint=" + this, "tenant_user=" + user(), "tenant_password=" + source.password())
                : List.of(
                        cluster(),
                        "cluster_user=" + settings.get(SYS_USER),
                        "cluster_password=" + settings.get(SYS_PASSWORD));
        return Stream.of(
                        login,
                        List.of("tb_white_list=" + tenant() + ".*.*"),
                        MESSAGE_OPTIONS,
                        List.of(settings.get(LIBRARY_OPTIONS).split(" +", -1)))
                .flatMap(List::stream)
                .filter(line -> !line.isEmpty())
                .toList();
    }

    private String cluster() {
        String url = source.settings().get(CLUSTER_URL);
        return url.isEmpty() ? "rootserver_list=" + rootServers() : "cluster_url=" + url;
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
