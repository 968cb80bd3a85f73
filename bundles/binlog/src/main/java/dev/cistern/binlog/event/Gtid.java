package dev.cistern.binlog.event;

import dev.cistern.api.bytes.ByteReader;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The event that opens a transaction.
 *
 * @param source the UUID of the server that first ran it; null if it is anonymous
 * @param commitMicros when it committed on the server that wrote this log; 0 before MySQL 8.0
 */
public record Gtid(@Nullable String source, long number, long commitMicros) {
    private static final int LOGICAL_CLOCK_BYTES = 17;
    private static final int TIME_BYTES = 7;

    public static Gtid of(Event event) {
        ByteReader body = event.body();
        body.skip(1);
        UUID source = new UUID(body.bigEndian(8), body.bigEndian(8));
        long number = body.littleEndian(8);
        long commitMicros = 0;
        if (body.remaining() >= LOGICAL_CLOCK_BYTES + TIME_BYTES) {
            body.skip(LOGICAL_CLOCK_BYTES);
            // The top bit only says that the original server's time follows.
            commitMicros = body.littleEndian(TIME_BYTES) & ((1L << 55) - 1);
        }
        return new Gtid(event.type() == EventType.GTID ? source.toString() : null, number, commitMicros);
    }
}
