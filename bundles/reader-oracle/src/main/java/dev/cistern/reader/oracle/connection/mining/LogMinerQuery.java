package dev.cistern.reader.oracle.connection.mining;

import dev.cistern.api.CisternException;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.reader.oracle.connection.OracleServerInfo;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.function.Consumer;

/**
 * One query of V$LOGMNR_CONTENTS. Joins SQL_REDO that continues over several rows (CSF = 1), and skips the rows that an
 * earlier query of the same log returned. One miner thread uses an instance.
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
            WHERE (RBABLK >= ? OR NVL(RBABLK, 0) = 0)
              AND (OPERATION_CODE = 34 OR STATUS = 1343 OR (%s (OPERATION_CODE IN (5, 6, 7, 36)
                OR (OPERATION_CODE IN (1, 2, 3, 9, 10, 11, 28, 29, 68, 91, 255)
                  AND NVL(SEG_OWNER, 'UNKNOWN') NOT IN ('SYS', 'SYSTEM', 'AUDSYS')))))""";

    private final RedoLogFile file;
    private final long afterAddress;
    private final Consumer<RedoRow> sink;
    private final StringBuilder sql = new StringBuilder();

    public LogMinerQuery(RedoLogFile file, long afterAddress, Consumer<RedoRow> sink) {
        this.file = file;
        this.afterAddress = afterAddress;
        this.sink = sink;
    }

    void read(JdbcSession session, OracleServerInfo serverInfo) {
        long firstBlock = afterAddress >> BYTE_OFFSET_BITS;
        if (serverInfo.pluggable()) {
            session.forEachRow(CONTENTS.formatted("SRC_CON_NAME = ? AND"), this, firstBlock, serverInfo.name());
        } else {
            session.forEachRow(CONTENTS.formatted(""), this, firstBlock);
        }
        if (!sql.isEmpty()) {
            throw CisternException.retry(
                    "LogMiner ended " + file + " in the middle of a statement", "Cistern reads that log again");
        }
    }

    @Override
    public void accept(ResultSet row) throws SQLException {
        long address = row.getLong(2) << BYTE_OFFSET_BITS | row.getLong(3);
        int code = row.getInt(6);
        if (row.getInt(14) == CORRUPT) {
            throw new SQLException(
                    "ORA-01343: " + file + " is corrupt: " + JdbcSession.textOrEmpty(row, 15), "", CORRUPT);
        }
        // An online log may have been overwritten since the control file was read. LogMiner does not notice that.
        if (address != 0 && row.getLong(1) != file.sequence()) {
            throw new SQLException("The file of " + file + " holds log " + row.getLong(1), "", LOG_REUSED);
        }
        if (address != 0 ? address <= afterAddress : afterAddress != 0 && code != RedoRow.ROLLBACK) {
            // In a partly read log, a row without a redo address may or may not have been read before.
            if (address == 0 && code != RedoRow.START) {
                throw CisternException.retry(
                        "LogMiner returned a row of operation " + code + " in " + file + " without a redo address",
                        "Cistern reads that log again from its start");
            }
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
                    file.sequence(),
                    address,
                    row.getLong(4),
                    OracleServerInfo.clockSeconds(row, 5),
                    code,
                    RedoRow.xid(row.getLong(7), row.getLong(8), row.getLong(9)),
                    row.getInt(10) != 0,
                    row.getLong(11),
                    ddl ? JdbcSession.textOrEmpty(row, 12) : "",
                    JdbcSession.textOrEmpty(row, 13),
                    sql.toString()));
        }
        sql.setLength(0);
    }
}
