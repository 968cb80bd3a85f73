package dev.cistern.binlog.connection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PacketReaderTest {
    private static final int MAX_PACKET_BYTES = 0xFF_FFFF;

    @ParameterizedTest
    @ValueSource(
            ints = {
                0,
                1,
                262_143,
                262_144,
                262_145,
                MAX_PACKET_BYTES - 1,
                MAX_PACKET_BYTES,
                MAX_PACKET_BYTES + 1,
                2 * MAX_PACKET_BYTES
            })
    void aPayloadOfAnySizeIsJoinedAndTheNextFollows(int size) throws IOException {
        byte[] payload = new byte[size];
        new Random(size).nextBytes(payload);
        PacketReader reader =
                new PacketReader(inSmallReads(frame(payload).put(frame(new byte[] {42}))), UncheckedIOException::new);
        ByteReader first = reader.next();
        ByteWriter joined = new ByteWriter()
                .put(first.bytes(first.remaining()))
                .put(reader.readNBytes(size - Math.min(size, 262_144)));
        assertThat(Arrays.equals(joined.toByteArray(), payload)).isTrue();
        assertThat(reader.next().u8()).isEqualTo(42);
        assertThatThrownBy(reader::next).hasCauseInstanceOf(EOFException.class);
    }

    @Test
    void aTruncatedPayloadIsAnError() {
        ByteWriter truncated = frame(new byte[100]);
        truncated.truncate(50);
        assertThatThrownBy(new PacketReader(inSmallReads(truncated), UncheckedIOException::new)::next)
                .hasCauseInstanceOf(EOFException.class);
    }

    private static ByteWriter frame(byte[] payload) {
        ByteWriter framed = new ByteWriter();
        for (int at = 0; at <= payload.length; at += MAX_PACKET_BYTES) {
            int length = Math.min(MAX_PACKET_BYTES, payload.length - at);
            framed.putLittleEndian(length, 4).put(payload, at, length);
        }
        return framed;
    }

    private static InputStream inSmallReads(ByteWriter bytes) {
        return new ByteArrayInputStream(bytes.array(), 0, bytes.size()) {
            @Override
            public synchronized int read(byte[] into, int offset, int length) {
                return super.read(into, offset, Math.min(length, 9973));
            }
        };
    }
}
