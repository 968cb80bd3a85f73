package dev.cistern.binlog.connection;

import dev.cistern.api.CisternException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A server's flavour and version. */
public record ServerVersion(boolean mariaDb, int major, int minor) {
    private static final Pattern VERSION_PATTERN = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})\\.");

    /** Parses the {@code version} variable, and fails if the server is too old. */
    public static ServerVersion parse(String text) {
        Matcher numbers = VERSION_PATTERN.matcher(text);
        boolean mariaDb = text.contains("MariaDB");
        ServerVersion version = numbers.lookingAt()
                ? new ServerVersion(mariaDb, Integer.parseInt(numbers.group(1)), Integer.parseInt(numbers.group(2)))
                : new ServerVersion(mariaDb, 0, 0);
        if (mariaDb ? version.major < 10 : !version.isMySqlAtLeast(5, 7)) {
            throw CisternException.fatal(
                    "The MySQL reader does not support the server version " + text,
                    "Use MySQL 5.7, MariaDB 10 or later, or read its files with binlog:///folder");
        }
        return version;
    }

    /** Whether the server is MySQL of at least the given version. Always false for MariaDB. */
    public boolean isMySqlAtLeast(int wantedMajor, int wantedMinor) {
        return !mariaDb && (major > wantedMajor || (major == wantedMajor && minor >= wantedMinor));
    }
}
