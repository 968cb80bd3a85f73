package dev.cistern.reader.mysql;

import dev.cistern.api.CisternException;

/** Why the store stops at an event that it cannot turn into rows. */
final class Refusals {
    private static final String START_AFTER = "create a new store, which starts after this point";

    private Refusals() {}

    static CisternException unreadable(String what, String prevention) {
        return CisternException.fatal(what + " cannot be read", prevention + ", then " + START_AFTER);
    }

    static CisternException xa() {
        return unreadable("An XA transaction", "Keep XA transactions off this server");
    }

    static CisternException statementFormat(String table) {
        return CisternException.fatal(
                "A change to " + table + " was logged as a statement, so its rows are not in the binlog",
                "Keep binlog_format=ROW in every connection; then exclude the table and start the store, or "
                        + START_AFTER);
    }

    static CisternException incident() {
        return CisternException.fatal(
                "The server reports that changes are missing from its binlog here",
                "See the server's error log, then " + START_AFTER);
    }
}
