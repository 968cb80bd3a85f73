package dev.cistern.binlog.event;

import dev.cistern.api.bytes.ByteReader;

/**
 * The first event of a binlog file, which describes the events after it.
 *
 * @param checksummed whether events end in a CRC32
 * @param afterStartup whether the server created the file at startup, rather than by rotating from the previous file
 */
public record FormatDescription(String serverVersion, boolean mariaDb, boolean checksummed, boolean afterStartup) {
    private static final int VERSION_BYTES = 50;
    private static final int TYPE_CODE = 15;
    /** The checksum algorithm and a checksum. Servers since 5.6.1 append both even if checksums are disabled. */
    private static final int TRAILER_BYTES = 5;

    /** Returns the format to assume until the first format description has been read. */
    static FormatDescription initial(boolean checksummed) {
        return new FormatDescription("", false, checksummed, false);
    }

    /** Reads everything after the event header, but leaves the trailer unread if there is one. */
    static FormatDescription read(ByteReader in) {
        int start = in.position();
        if (in.littleEndian(2) != 4) {
            throw CorruptEventException.of("it does not describe a binlog of version 4");
        }
        String version = in.utf8(VERSION_BYTES).split("\0", -1)[0];
        boolean afterStartup = in.littleEndian(4) != 0;
        // A table of post-header lengths by event type follows. This event's own entry shows where its trailer starts.
        in.skip(TYPE_CODE);
        int ownLength = in.u8();
        in.skip(ownLength - (in.position() - start));
        int algorithm = in.hasRemaining() ? in.array()[in.position()] : 0;
        if ((in.hasRemaining() && in.remaining() != TRAILER_BYTES) || algorithm < 0 || algorithm > 1) {
            throw CorruptEventException.of("its checksum algorithm is unknown");
        }
        return new FormatDescription(version, version.contains("MariaDB"), algorithm == 1, afterStartup);
    }

    /** Whether MySQL 5 wrote the file. That version prints some JSON values differently. */
    public boolean isMySql5() {
        return !mariaDb && serverVersion.startsWith("5.");
    }

    FormatDescription withoutChecksums() {
        return new FormatDescription(serverVersion, mariaDb, false, afterStartup);
    }
}
