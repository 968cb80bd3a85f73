package dev.cistern.cluster.transport;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.api.CisternException;
import dev.cistern.api.admin.SinkAdministration;
import dev.cistern.api.cluster.NoLeaderException;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.apache.ratis.thirdparty.io.grpc.CallOptions;
import org.apache.ratis.thirdparty.io.grpc.ManagedChannel;
import org.apache.ratis.thirdparty.io.grpc.StatusRuntimeException;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyChannelBuilder;
import org.apache.ratis.thirdparty.io.grpc.stub.ClientCalls;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslContext;
import org.jspecify.annotations.Nullable;

/** Calls other members. A call without a timeout waits until it is interrupted, or its member is {@linkplain #disconnect disconnected}. Thread-safe. */
public final class RpcClient implements AutoCloseable {
    private static final int MAX_REPLY_BYTES = 64 << 20;

    private final SslContext tls;
    private final Map<Member, ManagedChannel> channels = new ConcurrentHashMap<>();
    private volatile boolean closed;

    public RpcClient(MemberTls tls) {
        this.tls = tls.forClient();
    }

    public <T> T proxy(Class<T> type, Member member) {
        return proxy(type, member, "", null);
    }

    /** Returns a service of another member. {@code store} is as in {@link Call}. */
    public <T> T proxy(Class<T> type, Member member, String store, @Nullable Duration timeout) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (self, method, arguments) -> {
                    if (method.getReturnType() == SinkAdministration.class) {
                        return proxy(SinkAdministration.class, member, store, timeout);
                    }
                    List<JsonNode> values = Stream.ofNullable(arguments)
                            .flatMap(Arrays::stream)
                            .<JsonNode>map(Json.MAPPER::valueToTree)
                            .toList();
                    return decode(
                            send(member, new Call(type.getSimpleName(), store, method.getName(), values), timeout),
                            method);
                }));
    }

    /** Fails the calls that are waiting for a member. The next call connects anew. */
    public void disconnect(Member member) {
        Optional.ofNullable(channels.remove(member)).ifPresent(ManagedChannel::shutdownNow);
    }

    @Override
    public void close() {
        closed = true;
        channels.keySet().forEach(this::disconnect);
    }

    private byte[] send(Member member, Call call, @Nullable Duration timeout) {
        CallOptions options = timeout == null
                ? CallOptions.DEFAULT
                : CallOptions.DEFAULT.withDeadlineAfter(timeout.toMillis(), TimeUnit.MILLISECONDS);
        ManagedChannel channel = channels.computeIfAbsent(member, this::connect);
        if (closed) {
            close();
        }
        try {
            return ClientCalls.blockingUnaryCall(channel, Call.GRPC_METHOD, options, Json.write(call));
        } catch (StatusRuntimeException e) {
            throw translate(member, e).because(e);
        }
    }

    private ManagedChannel connect(Member member) {
        return NettyChannelBuilder.forAddress(member.host(), member.port())
                .proxyDetector(address -> null)
                .sslContext(tls)
                .maxInboundMessageSize(MAX_REPLY_BYTES)
                .disableRetry()
                .build();
    }

    private static @Nullable Object decode(byte[] reply, Method method) throws IOException {
        byte[] body = Arrays.copyOfRange(reply, 1, reply.length);
        if (reply[0] == Call.FAILED) {
            throw Json.read(body, Failure.class).toException();
        }
        if (method.getReturnType() == void.class) {
            return null;
        }
        return method.getReturnType() == byte[].class
                ? body
                : Json.MAPPER.readValue(body, Json.MAPPER.constructType(method.getGenericReturnType()));
    }

    private static CisternException translate(Member member, StatusRuntimeException failure) {
        String who = "The member " + member.name() + " at " + member.address();
        List<Throwable> causes = CisternException.chainOf(failure);
        if (causes.stream().anyMatch(SSLException.class::isInstance)) {
            return CisternException.retry(
                    who + " failed the TLS handshake", "Give all members the same CISTERN_CLUSTER_SECRET");
        }
        if (causes.stream()
                .anyMatch(cause -> cause instanceof ConnectException || cause instanceof UnknownHostException)) {
            return new NoLeaderException(
                    who + " accepts no connection", "Start it, or check its address and the firewall");
        }
        return CisternException.retry(who + " does not answer", "Check that it is running, and the network");
    }
}
