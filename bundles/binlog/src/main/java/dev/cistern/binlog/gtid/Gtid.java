package dev.cistern.binlog.gtid;

/**
 * A transaction's id across servers.
 *
 * @param source in MySQL the UUID of the server that first ran it, maybe with a tag; in MariaDB its domain and server
 */
public record Gtid(String source, long number, boolean mariaDb) {
    @Override
    public String toString() {
        return source + (mariaDb ? "-" : ":") + Long.toUnsignedString(number);
    }
}
