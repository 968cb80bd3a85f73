package dev.cistern.binlog.gtid;

import static dev.cistern.binlog.gtid.TaggedGtidEncoding.expectField;
import static dev.cistern.binlog.gtid.TaggedGtidEncoding.readUnsigned;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.binlog.event.CorruptEventException;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.event.EventType;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The event that begins an event group.
 *
 * @param gtid null for an anonymous transaction
 * @param commitMicros the commit time on the server that wrote this binlog; 0 in MySQL 5.7 and MariaDB
 * @param impliesBegin whether the event also stands for BEGIN, as it can in MariaDB
 * @param provisionalAlter whether the group only starts or rolls back one of MariaDB's two-phase ALTERs, whose statement is
 *     logged again if it commits
 */
public record GtidEvent(@Nullable Gtid gtid, long commitMicros, boolean impliesBegin, boolean provisionalAlter) {
    /** Stands in for the event in binlogs that have no GTID events. */
    public static final GtidEvent NONE = new GtidEvent(null, 0, false, false);

    private static final int LOGICAL_CLOCK_BYTES = 17;
    private static final int TIME_BYTES = 7;

    private static final int STANDALONE = 0x01;
    private static final int HAS_COMMIT_ID = 0x02;
    private static final int HAS_XID = 0x40 | 0x80;
    private static final int ALTER_STARTS_OR_FAILS = 0x02 | 0x08;

    /** Parses a GTID event, or returns null if the event is of another type. */
    public static @Nullable GtidEvent of(Event event) {
        return switch (event.type()) {
            case GTID, ANONYMOUS_GTID -> readUntagged(event.body(), event.type() == EventType.ANONYMOUS_GTID);
            case TAGGED_GTID -> readTagged(event.body());
            case MARIADB_GTID -> readMariaDb(event.body(), event.serverId());
            default -> null;
        };
    }

    private static GtidEvent readUntagged(ByteReader in, boolean anonymous) {
        in.skip(1);
        UUID source = new UUID(in.bigEndian(8), in.bigEndian(8));
        long number = in.littleEndian(8);
        long commitMicros = 0;
        if (in.remaining() >= LOGICAL_CLOCK_BYTES + TIME_BYTES) {
            in.skip(LOGICAL_CLOCK_BYTES);
            // The top bit is a flag, which says that the originating server's commit time follows.
            commitMicros = in.littleEndian(TIME_BYTES) & ((1L << 55) - 1);
        }
        return new GtidEvent(anonymous ? null : mySqlGtid(source.toString(), number), commitMicros, false, false);
    }

    /**
     * The body has a version, a size and a count, and then numbered fields: flags, UUID, transaction number, tag, two
     * logical clock values and the commit time.
     */
    private static GtidEvent readTagged(ByteReader in) {
        for (int i = 0; i < 3; i++) {
            readUnsigned(in);
        }
        readUnsigned(expectField(in, 0));
        expectField(in, 1);
        ByteBuffer uuid = ByteBuffer.allocate(16);
        while (uuid.hasRemaining()) {
            uuid.put((byte) readUnsigned(in));
        }
        UUID server = new UUID(uuid.getLong(0), uuid.getLong(8));
        long number = readUnsigned(expectField(in, 2)) >>> 1;
        String source = TaggedGtidEncoding.readTaggedSource(server, expectField(in, 3));
        readUnsigned(expectField(in, 4));
        readUnsigned(expectField(in, 5));
        return new GtidEvent(mySqlGtid(source, number), readUnsigned(expectField(in, 6)), false, false);
    }

    private static GtidEvent readMariaDb(ByteReader in, long serverId) {
        long sequence = in.littleEndian(8);
        long domain = in.littleEndian(4);
        int flags = in.u8();
        in.skip((flags & HAS_COMMIT_ID) != 0 ? 8 : 0);
        boolean provisional = (flags & HAS_XID) == 0 && in.hasRemaining() && (in.u8() & ALTER_STARTS_OR_FAILS) != 0;
        Gtid gtid = new Gtid(domain + "-" + serverId, sequence, true);
        return new GtidEvent(gtid, 0, (flags & STANDALONE) == 0, provisional);
    }

    private static Gtid mySqlGtid(String source, long number) {
        if (number < 1) {
            throw CorruptEventException.of("its GTID has the number " + number);
        }
        return new Gtid(source, number, false);
    }
}
