package dev.cistern.itests.oceanbase;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import com.oceanbase.clogproxy.common.packet.protocol.LogProxyProto;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.itests.history.ModelEvent;
import dev.cistern.itests.history.SqlEndpoint;
import dev.cistern.itests.history.StandIn;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import net.jpountz.lz4.LZ4Factory;

/**
 * Imitates an OceanBase tenant on one port: its oblogproxy in CDC mode, what libobcdc pulls, and its SQL. The proxy's packets
 * are built with the vendor's protobuf classes. Tests set the package-private fields to inject failures.
 */
public final class OceanBaseStandIn extends StandIn {
    /** The most by which a commit timestamp may precede the moment when it is sent, so commits arrive out of order. */
    private static final int DISORDER_MICROS = 40_000;

    private static final long HEARTBEAT_NANOS = TimeUnit.MILLISECONDS.toNanos(15);

    /** A committed transaction. Its messages are built when sent, because they include the current checkpoint. */
    private record Committed(long micros, LongFunction<List<byte[]>> messages) {}

    /** Passes messages on, in the framing of the proxy or of the library. */
    private interface Sender {
        void send(List<byte[]> messages) throws IOException;
    }

    final List<Map<String, String>> subscriptions = new CopyOnWriteArrayList<>();

    /** A subscription that starts before this time is refused. */
    volatile long oldestMicros;

    /** Whether stores read through the library, and not through the proxy. */
    public volatile boolean throughLibrary;

    /** While true, a change that is rolled back is logged as if it had been committed. */
    public volatile boolean logsRolledBackChanges;

    /** While true, connections stay open but receive nothing. */
    volatile boolean silent;

    /** While true, the first COMMIT message of each batch is dropped. */
    volatile boolean losesCommit;

    /** While true, the proxy refuses every login, as it does when one root server is down. */
    volatile boolean rootServerDown;

    volatile SSLContext tls;

    private final List<Committed> log = new ArrayList<>();
    private final Set<String> clientIds = ConcurrentHashMap.newKeySet();
    private final Random random;

    /** No future commit gets an earlier timestamp than this. Guarded by the model's lock. */
    private long minNextCommitMicros;

    public OceanBaseStandIn(long seed) {
        super("MySQL");
        random = new Random(seed);
    }

    static long nowMicros() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    }

    @Override
    public Map<String, String> storeSettings(String namespace) {
        Map<String, String> settings = new HashMap<>(Map.of(
                "url",
                "oceanbase://127.0.0.1:" + port() + "/" + MessageWriter.TENANT,
                "user",
                "cdc",
                "password",
                PASSWORD,
                "include",
                namespace + ".*",
                "rootservers",
                "127.0.0.1:2882:" + port(),
                "driver.folder",
                SqlEndpoint.driverFolder().toString()));
        return throughLibrary ? StandInLibrary.storeSettings(settings) : settings;
    }

    /** Appends DDL to the log without running it in the model. */
    void inject(String database, String sql) {
        synchronized (model) {
            long micros = nowMicros();
            String id = "1002_" + log.size();
            log.add(new Committed(
                    micros,
                    checkpoint -> List.of(MessageWriter.ddl(database, sql, micros, checkpoint, id)
                            .toBytes())));
        }
    }

    @Override
    protected void log(ModelEvent event) {
        if (logsRolledBackChanges && event instanceof ModelEvent.Undo undo) {
            log(new ModelEvent.Commit(-log.size(), Instant.now(), List.of(undo.change())));
        }
        if (!(event instanceof ModelEvent.Commit commit) || commit.survivors().isEmpty()) {
            return;
        }
        long micros = Math.max(minNextCommitMicros, nowMicros() - random.nextInt(DISORDER_MICROS));
        String id = "1002_t" + commit.transaction();
        log.add(new Committed(micros, checkpoint -> {
            List<byte[]> messages = new ArrayList<>(commit.survivors().stream()
                    .map(change ->
                            MessageWriter.of(change, micros, checkpoint, id).toBytes())
                    .toList());
            if (commit.survivors().get(0) instanceof ModelEvent.Change) {
                messages.add(0, new MessageWriter(MessageWriter.BEGIN, micros, checkpoint, id).toBytes());
                messages.add(new MessageWriter(MessageWriter.COMMIT, micros, checkpoint, null).toBytes());
            }
            return messages;
        }));
    }

    @Override
    protected void serve(Socket plain)
            throws IOException, InterruptedException, NoSuchAlgorithmException, ClassNotFoundException {
        Socket socket = tls == null ? plain : tls.getSocketFactory().createSocket(plain, null, true);
        DataInputStream in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
        in.mark(1);
        int first = in.read();
        in.reset();
        switch (first) {
            case 'x' -> serveProxy(in, out);
            case 'L' -> serveLibrary(in, out);
            default ->
                SqlEndpoint.serve(
                        in,
                        out,
                        model,
                        new SQLException("Access denied", "42000", 1045),
                        new TenantSql(model, this::currentScn));
        }
    }

    /** Like a real SCN, this one is above every earlier commit's time, and below every later one's. */
    private long currentScn() {
        synchronized (model) {
            minNextCommitMicros = Math.max(minNextCommitMicros, nowMicros() + 1);
            return minNextCommitMicros * 1000 - 500;
        }
    }

    /** The library sends its configuration's lines and an empty one. It receives each message after its length. */
    private void serveLibrary(DataInputStream in, DataOutputStream out) throws IOException, InterruptedException {
        Map<String, String> requested = options(new BufferedReader(new InputStreamReader(in, UTF_8))
                .lines()
                .skip(1)
                .takeWhile(line -> !line.isEmpty()));
        long start = Long.parseLong(requested.get("start_seconds")) * 1_000_000;
        if (PASSWORD.equals(requested.get("tenant_password")) && (start == 0 || start >= oldestMicros)) {
            stream(start, messages -> {
                for (byte[] message : messages) {
                    out.writeInt(message.length);
                    out.write(message);
                }
                out.flush();
            });
        }
    }

    private Map<String, String> options(Stream<String> pairs) {
        Map<String, String> options =
                pairs.map(pair -> pair.split("=", 2)).collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
        subscriptions.add(options);
        return options;
    }

    private void serveProxy(DataInputStream in, DataOutputStream out)
            throws IOException, InterruptedException, NoSuchAlgorithmException {
        if (!new String(in.readNBytes(7), UTF_8).equals("xi53g]q") || in.readShort() != 2 || in.readByte() != 1) {
            return;
        }
        LogProxyProto.ClientHandshakeRequest request =
                LogProxyProto.ClientHandshakeRequest.parseFrom(in.readNBytes(in.readInt()));
        Map<String, String> requested =
                options(Stream.of(request.getConfiguration().strip().split(" +")));
        long start = Long.parseLong(requested.get("first_start_timestamp_us"));
        String hash = HexFormat.of()
                .withUpperCase()
                .formatHex(MessageDigest.getInstance("SHA-1").digest(PASSWORD.getBytes(UTF_8)));
        if (rootServerDown
                || !requested.get("cluster_password").equals(hash)
                || !requested.get("cluster_user").equals("cdc@" + MessageWriter.TENANT)) {
            refuse(out, 502, "Failed to auth");
        } else if (start != 0 && start < oldestMicros) {
            refuse(out, 502, "Invalid start timestamp while current min clog timestamp in us is :" + oldestMicros);
        } else {
            send(
                    out,
                    2,
                    LogProxyProto.ClientHandshakeResponse.newBuilder()
                            .setIp("127.0.0.1")
                            .setVersion("2.0.1")
                            .build());
            if (clientIds.add(request.getId())) {
                stream(start, messages -> send(out, messages));
            }
            refuse(out, 1, "Failed to create oblogreader");
        }
    }

    private void stream(long requested, Sender sender) throws IOException, InterruptedException {
        long start;
        synchronized (model) {
            minNextCommitMicros = Math.max(minNextCommitMicros, requested == 0 ? nowMicros() : 0);
            start = requested == 0 ? minNextCommitMicros : requested;
        }
        long checkpoint = start - 1;
        long lastHeartbeat = System.nanoTime() - HEARTBEAT_NANOS;

        sender.send(List.of(new MessageWriter(MessageWriter.HEARTBEAT, start, start, null).toBytes()));
        for (int sent = 0; ; Thread.sleep(2)) {
            if (silent) {
                continue;
            }
            List<Committed> due;
            long safe;
            synchronized (model) {
                due = List.copyOf(log.subList(sent, log.size()));
                minNextCommitMicros = Math.max(minNextCommitMicros, nowMicros() - DISORDER_MICROS);
                safe = minNextCommitMicros;
            }
            List<byte[]> messages = new ArrayList<>();
            for (Committed transaction : due) {
                // The proxy also resends some transactions from just before the requested start.
                messages.addAll(
                        transaction.micros() >= start - (requested == 0 ? 0 : DISORDER_MICROS)
                                ? transaction.messages().apply(checkpoint)
                                : List.of());
            }
            sent += due.size();
            if (messages.size() > 2 && losesCommit) {
                messages.remove(messages.stream()
                        .filter(message -> message[19] == MessageWriter.COMMIT)
                        .findFirst()
                        .orElseThrow());
            }
            if (System.nanoTime() - lastHeartbeat > HEARTBEAT_NANOS) {
                // The heartbeat goes before the last COMMIT, although its checkpoint already covers that transaction.
                messages.add(
                        Math.max(
                                0,
                                messages.size()
                                        - (messages.size() > 2
                                                        && messages.get(messages.size() - 1)[19] == MessageWriter.COMMIT
                                                ? 1
                                                : 0)),
                        new MessageWriter(MessageWriter.HEARTBEAT, safe, safe, null).toBytes());
                checkpoint = safe;
                lastHeartbeat = System.nanoTime();
            }
            for (int from = 0, count; from < messages.size(); from += count) {
                count = Math.min(messages.size() - from, 1 + random.nextInt(random.nextBoolean() ? 3 : 600));
                sender.send(messages.subList(from, from + count));
            }
        }
    }

    private void send(DataOutputStream out, List<byte[]> messages) throws IOException {
        ByteWriter raw = new ByteWriter();
        messages.forEach(raw::put);
        boolean compresses = random.nextInt(4) > 0;
        byte[] records =
                compresses ? LZ4Factory.safeInstance().fastCompressor().compress(raw.toByteArray()) : raw.toByteArray();
        send(
                out,
                6,
                LogProxyProto.RecordData.newBuilder()
                        .setCompressType(compresses ? 1 : 0)
                        .setRawLen(raw.size())
                        .setCompressedLen(records.length)
                        .setCount(messages.size())
                        .setRecords(ByteString.copyFrom(records))
                        .build());
        if (random.nextInt(50) == 0) {
            send(
                    out,
                    7,
                    LogProxyProto.RuntimeStatus.newBuilder()
                            .setIp("127.0.0.1")
                            .setPort(port())
                            .build());
        }
    }

    private static void refuse(DataOutputStream out, int code, String text) throws IOException {
        send(
                out,
                -1,
                LogProxyProto.ErrorResponse.newBuilder()
                        .setCode(code)
                        .setMessage(text)
                        .build());
    }

    private static void send(DataOutputStream out, int type, MessageLite payload) throws IOException {
        out.writeShort(2);
        out.writeByte(type);
        out.writeInt(payload.getSerializedSize());
        payload.writeTo(out);
        out.flush();
    }
}
