package dev.cistern.reader.mysql;

import dev.cistern.api.CisternException;
import dev.cistern.binlog.event.GtidSet;
import dev.cistern.binlog.event.LogPoint;
import dev.cistern.reader.mysql.server.ServerFacts;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The {@code start} setting: where a new store begins. */
@FunctionalInterface
interface Start {
    Pattern FILE_AND_OFFSET = Pattern.compile("([^:]+\\.\\d{6,}):(\\d{1,18})");

    MySqlPosition resolve(ServerFacts server);

    static Start parse(String text) {
        if (text.isEmpty() || text.equalsIgnoreCase("now")) {
            return server -> MySqlPosition.on(server, server.end(), server.executed());
        }
        if (text.equalsIgnoreCase("earliest")) {
            return server -> MySqlPosition.on(server, server.earliest(), server.purged());
        }
        Matcher point = FILE_AND_OFFSET.matcher(text);
        if (point.matches()) {
            long offset = Math.max(LogPoint.FILE_START, Long.parseLong(point.group(2)));
            return server -> MySqlPosition.on(server, new LogPoint(point.group(1), offset), null);
        }
        try {
            GtidSet processed = GtidSet.parse(text);
            return server -> after(processed, server);
        } catch (IllegalArgumentException e) {
            throw CisternException.invalid(
                    "The MySQL reader cannot start at '" + text + "'",
                    "Set start to now, earliest, a place such as binlog.000003:764, or the GTID set already processed");
        }
    }

    private static MySqlPosition after(GtidSet processed, ServerFacts server) {
        GtidSet executed = server.executed();
        if (executed == null || !executed.containsAll(processed)) {
            throw CisternException.fatal(
                    executed == null
                            ? "start is a GTID set, but the server's gtid_mode is not ON"
                            : "start names GTIDs that the server has not executed",
                    "Correct start or url");
        }
        return MySqlPosition.on(server, server.earliest(), processed);
    }
}
