package dev.cistern.reader.oracle.connection.mining;

import dev.cistern.api.CisternException;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.reader.oracle.connection.OracleServerInfo;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One query of V$LOGMNR_CONTENTS. Joins SQL_REDO that continues over several rows (CSF = 1), and can skip the rows that an earlier query of the same log returned. One miner thread uses an instance.
 */
public final class LogMinerQuery implements JdbcSession.RowConsumer {
    private static final int CORRUPT = 1343;
    private static final int LOG_REUSED = 310;
    private static final int BYTE_OFFSET_BITS = 16;

    /** The query has no ORDER BY, since the pieces of a long statement have no key to sort by. */
    private static final String CONTENTS = """
            SELECT RBASQN, RBABLK, RBABYTE, SCN, TIMESTAMP, OPERATION_CODE, XIDUSN, XIDSLT, XIDSQN, ROLLBACK, DATA_OBJ#,
              SEG_OWNER, ROW_ID, STATUS, INFO, CSF, SQL_REDO
            FROM V$LOGMNR_CONTENTS
            WHERE %s AND (RBABLK >= ? OR NVL(RBABLK, 0) = 0)
              AND (OPERATION_CODE = 34 OR STATUS = 1343 OR (%s (OPERATION_CODE IN (5, 6, 7, 36)
                OR (OPERATION_CODE IN (1, 2, 3, 9, 10, 11, 28, 29, 68, 91, 255)
                  AND NVL(SEG_OWNER, 'UNKNOWN') NOT IN ('SYS', 'SYSTEM', 'AUDSYS')))))""";

    private final List<RedoLogFile> files;
    private final long afterAddress;
    private final String slotCondition;
    private final Consumer<RedoRow> sink;
    private final StringBuilder sql = new StringBuilder();

    private LogMinerQuery(List<RedoLogFile> files, long afterAddress, String slotCondition, Consumer<RedoRow> sink) {
        this.files = files;
        this.afterAddress = afterAddress;
        this.slotCondition = slotCondition;
        this.sink = sink;
    }

    /** Selects a log's rows after a redo address, and those that have no address. The address 0 selects all rows. */
    public static LogMinerQuery after(RedoLogFile file, long address, Consumer<RedoRow> sink) {
        return new LogMinerQuery(List.of(file), address, "", sink);
    }

    /** Selects the rows of the transactions in some undo slots, from consecutive logs of one redo thread. */
    static LogMinerQuery ofSlots(List<RedoLogFile> files, Set<Integer> slots, Consumer<RedoRow> sink) {
        String condition = slots.stream()
                .map(Integer::toUnsignedString)
                .collect(Collectors.joining(", ", "XIDUSN * 65536 + XIDSLT IN (", ") AND "));
        return new LogMinerQuery(files, 0, condition, sink);
    }

    List<RedoLogFile> files() {
        return files;
    }

    /** Runs the query in a session that has exactly its logs. A container's name selects that pluggable database. */
    void readAdded(JdbcSession session, Optional<String> container) {
        read(session, "1 = 1", container);
    }

    /** Runs the query in a session for which Oracle has chosen the logs, of any redo thread. */
    void readChosen(JdbcSession session, RedoLogCatalogue.WrittenPart ofLast) {
        String condition = String.format(
                Locale.ROOT,
                """
                NVL(THREAD#, 0) IN (0, %1$d) AND ((NVL(RBABLK, 0) = 0 AND SCN <= %2$d)
                  OR (RBABLK > 0 AND RBASQN BETWEEN %3$d AND %4$d AND (RBASQN < %4$d OR RBABLK <= %5$d)))""",
                last().thread(),
                ofLast.lastScn(),
                files.get(0).sequence(),
                last().sequence(),
                ofLast.lastBlock());
        read(session, condition, Optional.empty());
    }

    static SQLException overwritten(RedoLogFile file) {
        return new SQLException("The file of " + file + " was overwritten", "", LOG_REUSED);
    }

    @Override
    public void accept(ResultSet row) throws SQLException {
        long address = row.getLong(2) << BYTE_OFFSET_BITS | row.getLong(3);
        int code = row.getInt(6);
        RedoLogFile file = last();
        long sequence = address == 0 ? file.sequence() : row.getLong(1);
        if (row.getInt(14) == CORRUPT) {
            throw new SQLException(
                    "ORA-01343: " + file + " is corrupt: " + JdbcSession.textOrEmpty(row, 15), "", CORRUPT);
        }
        // An online log may have been overwritten since the control file was read. LogMiner does not notice that.
        if (sequence < files.get(0).sequence() || sequence > file.sequence()) {
            throw overwritten(file);
        }

        if (address != 0 && address <= afterAddress) {
            return;
        }
        sql.append(JdbcSession.textOrEmpty(row, 17));
        if (row.getInt(16) != 0) {
            return;
        }
        boolean ddl = code == RedoRow.DDL;
        if (!ddl || !JdbcSession.textOrEmpty(row, 15).startsWith("INTERNAL DDL")) {
            sink.accept(new RedoRow(
                    file.thread(),
                    sequence,
                    address,
                    row.getLong(4),
                    OracleServerInfo.clockSeconds(row, 5),
                    code,
                    RedoRow.xid(row.getLong(7), row.getLong(8), row.getLong(9)),
                    row.getInt(10) != 0,
                    row.getLong(11),
                    ddl ? JdbcSession.textOrEmpty(row, 12) : "",
                    JdbcSession.textOrEmpty(row, 13),
                    sql.toString(),
                    RedoRow.Pass.FIRST));
        }
        sql.setLength(0);
    }

    private RedoLogFile last() {
        return files.get(files.size() - 1);
    }

    private void read(JdbcSession session, String logCondition, Optional<String> container) {
        String query =
                CONTENTS.formatted(logCondition, slotCondition + (container.isPresent() ? "SRC_CON_NAME = ? AND" : ""));
        session.forEachRow(
                query,
                this,
                Stream.concat(Stream.of(afterAddress >> BYTE_OFFSET_BITS), container.stream())
                        .toArray());
        if (!sql.isEmpty()) {
            throw CisternException.retry(
                    "LogMiner ended " + last() + " in the middle of a statement", "Cistern reads that log again");
        }
    }
}
