package dev.cistern.reader.mysql.decode;

import dev.cistern.api.CisternException;
import dev.cistern.binlog.event.BinlogOffset;

/** The errors that stop a store at an event that cannot be turned into rows. */
public final class UnsupportedEvents {
    public static final String SKIP_REMEDY =
            "To skip this transaction and continue after a gap, run cdc:reposition NAME next";

    private UnsupportedEvents() {}

    static CisternException unknownEvent(int code) {
        return CisternException.fatal(
                "An event of the unknown type " + code + " cannot be read",
                "Turn off the feature that writes it. " + SKIP_REMEDY);
    }

    static CisternException statementFormat(String table) {
        return CisternException.fatal(
                "A change to " + table + " was logged as a statement, so its rows are not in the binlog",
                "Keep binlog_format=ROW in every connection; then set statements=record or exclude the table. "
                        + SKIP_REMEDY);
    }

    static CisternException statementRolledBack() {
        return CisternException.fatal(
                "A change that was logged as a statement is rolled back here, but remains in effect if its table is not transactional",
                SKIP_REMEDY);
    }

    static CisternException incident() {
        return CisternException.fatal(
                "The server reports that changes are missing from its binlog here",
                "See the server's error log. " + SKIP_REMEDY);
    }

    static CisternException missingEnd(BinlogOffset start) {
        return CisternException.fatal(
                "The transaction at " + start + " has no end", "Read an intact copy of its file. " + SKIP_REMEDY);
    }

    static CisternException missingStart() {
        return CisternException.fatal("This event lies inside a transaction whose start was not read", SKIP_REMEDY);
    }
}
