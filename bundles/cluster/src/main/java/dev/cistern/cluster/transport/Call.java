package dev.cistern.cluster.transport;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor;

/**
 * A call of a method of a Java interface on another member. The reply's first byte is {@link #RETURNED} or {@link #FAILED}. The
 * result or the {@link Failure} follows as JSON, except that a result of bytes is sent as it is.
 *
 * @param store the store that the callee must lead; empty if there is no such condition
 */
record Call(String service, String store, String method, List<JsonNode> arguments) {
    static final int RETURNED = 0;
    static final int FAILED = 1;

    static final MethodDescriptor<byte[], byte[]> GRPC_METHOD = MethodDescriptor.newBuilder(new Bytes(), new Bytes())
            .setType(MethodDescriptor.MethodType.UNARY)
            .setFullMethodName("cistern.Member/call")
            .build();

    private static final class Bytes implements MethodDescriptor.Marshaller<byte[]> {
        @Override
        public InputStream stream(byte[] value) {
            return new ByteArrayInputStream(value);
        }

        @Override
        public byte[] parse(InputStream stream) {
            try {
                return stream.readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
