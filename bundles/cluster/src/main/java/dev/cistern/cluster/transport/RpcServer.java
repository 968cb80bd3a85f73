package dev.cistern.cluster.transport;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteWriter;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.ratis.thirdparty.io.grpc.ServerServiceDefinition;
import org.apache.ratis.thirdparty.io.grpc.stub.ServerCalls;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the {@link Call}s of other members, each on a thread of gRPC's. */
public final class RpcServer {
    private static final Logger LOG = LoggerFactory.getLogger(RpcServer.class);

    private record Service(Class<?> type, Function<String, ?> instances) {}

    private final Map<String, Service> services = new ConcurrentHashMap<>();

    /** Serves an interface. The function gets the {@link Call#store}, and may refuse the call by throwing. */
    public <T> void serve(Class<T> type, Function<String, T> instances) {
        services.put(type.getSimpleName(), new Service(type, instances));
    }

    public ServerServiceDefinition definition() {
        return ServerServiceDefinition.builder(requireNonNull(Call.GRPC_METHOD.getServiceName()))
                .addMethod(Call.GRPC_METHOD, ServerCalls.asyncUnaryCall((request, response) -> {
                    response.onNext(reply(request));
                    response.onCompleted();
                }))
                .build();
    }

    private byte[] reply(byte[] request) {
        try {
            Object result = run(Json.read(request, Call.class));
            return new ByteWriter()
                    .put(Call.RETURNED)
                    .put(result instanceof byte[] bytes ? bytes : Json.write(result))
                    .toByteArray();
        } catch (ReflectiveOperationException | RuntimeException e) {
            Throwable cause = e instanceof InvocationTargetException ? requireNonNull(e.getCause()) : e;
            if (!(cause instanceof CisternException)) {
                LOG.warn("A call from another member failed", cause);
            }
            return new ByteWriter()
                    .put(Call.FAILED)
                    .put(Json.write(Failure.of(CisternException.of(cause))))
                    .toByteArray();
        }
    }

    private @Nullable Object run(Call call) throws ReflectiveOperationException {
        Service service = services.get(call.service());
        if (service == null) {
            throw CisternException.retry("The other member is starting", "Try again");
        }
        Method method = Stream.of(service.type.getMethods())
                .filter(known -> known.getName().equals(call.method())
                        && known.getParameterCount() == call.arguments().size())
                .findAny()
                .orElseThrow(() -> CisternException.retry(
                        "Another member runs a release without " + call.method(), "Finish the upgrade"));
        Object[] arguments = IntStream.range(0, method.getParameterCount())
                .mapToObj(i -> Json.MAPPER.convertValue(
                        call.arguments().get(i), Json.MAPPER.constructType(method.getGenericParameterTypes()[i])))
                .toArray();
        return method.invoke(service.instances.apply(call.store()), arguments);
    }
}
