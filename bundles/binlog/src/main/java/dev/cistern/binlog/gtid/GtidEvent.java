package dev.cistern.binlog.gtid;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.binlog.event.CorruptEventException;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.event.EventType;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The event that opens a transaction.
 *
 * @param gtid null if it is anonymous
 * @param commitMicros when it committed on the server that wrote this log; 0 in MySQL 5.7 and MariaDB
 * @param begins whether it stands for BEGIN too, as in MariaDB
 * @param tentative whether its statement is an ALTER that only starts or is undone; MariaDB logs the real one again
 */
public record GtidEvent(@Nullable Gtid gtid, long commitMicros, boolean begins, boolean tentative) {
    /** For logs that have no such events. */
    public static final GtidEvent NONE = new GtidEvent(null, 0, false, false);

    private static final int LOGICAL_CLOCK_BYTES = 17;
    private static final int TIME_BYTES = 7;

    private static final int STANDALONE = 0x01;
    private static final int HAS_COMMIT_ID = 0x02;
    private static final int HAS_XID = 0x40 | 0x80;
    private static final int ALTER_STARTS_OR_FAILS = 0x02 | 0x08;

    /** Null if the event is of another type. */
    public static @Nullable GtidEvent of(Event event) {
        return switch (event.type()) {
            case GTID, ANONYMOUS_GTID -> plain(event.body(), event.type() == EventType.ANONYMOUS_GTID);
            case TAGGED_GTID -> tagged(event.body());
            case MARIADB_GTID -> mariaDb(event.body(), event.serverId());
            default -> null;
        };
    }

    private static GtidEvent plain(ByteReader in, boolean anonymous) {
        in.skip(1);
        UUID source = new UUID(in.bigEndian(8), in.bigEndian(8));
        long number = in.littleEndian(8);
        long commitMicros = 0;
        if (in.remaining() >= LOGICAL_CLOCK_BYTES + TIME_BYTES) {
            in.skip(LOGICAL_CLOCK_BYTES);
            // The top bit only says that the original server's time follows.
            commitMicros = in.littleEndian(TIME_BYTES) & ((1L << 55) - 1);
        }
        return new GtidEvent(anonymous ? null : mySql(source.toString(), number), commitMicros, false, false);
    }

    /** A version, a size and a count, then numbered fields: flags, UUID, number, tag, two clock values, the time. */
    private static GtidEvent tagged(ByteReader in) {
        for (int i = 0; i < 3; i++) {
            TaggedGtidEncoding.unsigned(in);
        }
        TaggedGtidEncoding.unsigned(TaggedGtidEncoding.field(in, 0));
        TaggedGtidEncoding.field(in, 1);
        ByteBuffer uuid = ByteBuffer.allocate(16);
        while (uuid.hasRemaining()) {
            uuid.put((byte) TaggedGtidEncoding.unsigned(in));
        }
        long number = TaggedGtidEncoding.unsigned(TaggedGtidEncoding.field(in, 2)) >>> 1;
        String source =
                TaggedGtidEncoding.tagged(new UUID(uuid.getLong(0), uuid.getLong(8)), TaggedGtidEncoding.field(in, 3));
        TaggedGtidEncoding.unsigned(TaggedGtidEncoding.field(in, 4));
        TaggedGtidEncoding.unsigned(TaggedGtidEncoding.field(in, 5));
        return new GtidEvent(
                mySql(source, number), TaggedGtidEncoding.unsigned(TaggedGtidEncoding.field(in, 6)), false, false);
    }

    private static GtidEvent mariaDb(ByteReader in, long serverId) {
        long sequence = in.littleEndian(8);
        long domain = in.littleEndian(4);
        int flags = in.u8();
        in.skip((flags & HAS_COMMIT_ID) != 0 ? 8 : 0);
        boolean tentative = (flags & HAS_XID) == 0 && in.hasRemaining() && (in.u8() & ALTER_STARTS_OR_FAILS) != 0;
        return new GtidEvent(
                new Gtid(domain + "-" + serverId, sequence, true), 0, (flags & STANDALONE) == 0, tentative);
    }

    private static Gtid mySql(String source, long number) {
        if (number < 1) {
            throw CorruptEventException.of("its GTID has the number " + number);
        }
        return new Gtid(source, number, false);
    }
}
