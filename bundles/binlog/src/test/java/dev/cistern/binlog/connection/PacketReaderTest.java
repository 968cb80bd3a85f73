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
    private static final int FULL = 0xFF_FFFF;

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 262_143, 262_144, 262_145, FULL - 1, FULL, FULL + 1, 2 * FULL})
    void aPayloadOfAnySizeIsJoinedAndTheNextFollows(int size) throws IOException {
        byte[] payload = new byte[size];
        new Random(size).nextBytes(payload);
        PacketReader reader =
                new PacketReader(trickle(frame(payload).put(frame(new byte[] {42}))), UncheckedIOException::new);
        ByteReader first = reader.next();
        ByteWriter joined = new ByteWriter()
                .put(first.bytes(first.remaining()))
                .put(reader.readNBytes(size - Math.min(size, 262_144)));
        assertThat(Arrays.equals(joined.toByteArray(), payload)).isTrue();
        assertThat(reader.next().u8()).isEqualTo(42);
        assertThatThrownBy(reader::next).hasCauseInstanceOf(EOFException.class);
    }

    @Test
    void aPayloadThatBreaksOffIsAnError() {
        ByteWriter cut = frame(new byte[100]);
        cut.truncate(50);
        assertThatThrownBy(new PacketReader(trickle(cut), UncheckedIOException::new)::next)
                .hasCauseInstanceOf(EOFException.class);
    }

    private static ByteWriter frame(byte[] payload) {
        ByteWriter framed = new ByteWriter();
        for (int at = 0; at <= payload.length; at += FULL) {
            int length = Math.min(FULL, payload.length - at);
            framed.putLittleEndian(length, 4).put(payload, at, length);
        }
        return framed;
    }

    private static InputStream trickle(ByteWriter bytes) {
        return new ByteArrayInputStream(bytes.array(), 0, bytes.size()) {
            @Override
            public synchronized int read(byte[] into, int offset, int length) {
                return super.read(into, offset, Math.min(length, 9973));
            }
        };
    }
}
