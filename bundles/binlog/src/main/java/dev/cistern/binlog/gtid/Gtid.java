package dev.cistern.binlog.gtid;

/**
 * A global transaction id.
 *
 * @param source in MySQL the originating server's UUID, optionally followed by {@code :tag}; in MariaDB
 *     {@code domain-server}
 */
public record Gtid(String source, long number, boolean mariaDb) {
    @Override
    public String toString() {
        return source + (mariaDb ? "-" : ":") + Long.toUnsignedString(number);
    }
}
