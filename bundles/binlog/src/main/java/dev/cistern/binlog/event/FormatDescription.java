package dev.cistern.binlog.event;

import dev.cistern.api.bytes.ByteReader;

/**
 * What the first event of a file says of those that follow.
 *
 * @param checksummed whether they end in a CRC32
 * @param afterStartup whether the server opened the file as it started, rather than by rotating from the one before
 */
public record FormatDescription(String serverVersion, boolean mariaDb, boolean checksummed, boolean afterStartup) {
    private static final int VERSION_BYTES = 50;
    private static final int OWN_TYPE = 15;
    /** An algorithm and a checksum, which servers from 5.6.1 on append whether they use checksums or not. */
    static final int TRAILER_BYTES = 5;

    /** For the events that come before any description. */
    static FormatDescription unknown(boolean checksummed) {
        return new FormatDescription("", false, checksummed, false);
    }

    /** Reads all that follows the event's header, and leaves the trailer unread if there is one. */
    static FormatDescription read(ByteReader in) {
        int start = in.position();
        if (in.littleEndian(2) != 4) {
            throw CorruptEventException.of("it does not describe a binlog of version 4");
        }
        String version = in.utf8(VERSION_BYTES).split("\0", -1)[0];
        boolean afterStartup = in.littleEndian(4) != 0;
        // The lengths of all types' fixed parts follow, this event's own among them.
        in.skip(OWN_TYPE);
        int ownLength = in.u8();
        in.skip(ownLength - (in.position() - start));
        int algorithm = in.hasRemaining() ? in.array()[in.position()] : 0;
        if ((in.hasRemaining() && in.remaining() != TRAILER_BYTES) || algorithm < 0 || algorithm > 1) {
            throw CorruptEventException.of("it names no known checksum");
        }
        return new FormatDescription(version, version.contains("MariaDB"), algorithm == 1, afterStartup);
    }

    /** Whether MySQL 5 wrote it, which prints some JSON values in its own way. */
    public boolean isMySql5() {
        return !mariaDb && serverVersion.startsWith("5.");
    }

    FormatDescription withoutChecksums() {
        return new FormatDescription(serverVersion, mariaDb, false, afterStartup);
    }
}
