package dev.cistern.itests.oracle;

import dev.cistern.itests.history.Model;
import dev.cistern.itests.history.ModelTable;
import dev.cistern.itests.history.SqlEndpoint;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Fills V$LOGMNR_CONTENTS from some logs. What LogMiner shows of a row depends on which other rows it has been given. */
record MinedContents(Connection views, Model model, RedoWriter redo) {
    private static final int MAX_PIECE_CHARS = 4000;
    private static final long UNKNOWN_SEQUENCE = 0xFFFF_FFFFL;

    /** Shows the rows within a range of SCNs, and of one container unless that is null. */
    void fill(List<RedoWriter.Log> logs, long startScn, long endScn, String container) throws SQLException {
        SqlEndpoint.run(views, "TRUNCATE TABLE V$LOGMNR_CONTENTS");
        Predicate<RedoWriter.Row> inRange = row -> row.scn() >= startScn
                && row.scn() <= endScn
                && (container == null || row.container().equals(container));
        List<RedoWriter.Row> mined = logs.stream()
                .flatMap(log -> log.rows().stream())
                .filter(inRange)
                .toList();
        Map<Long, Integer> sizes =
                mined.stream().collect(Collectors.toMap(RedoWriter.Row::statement, row -> 1, Integer::sum));
        Set<Long> started = mined.stream()
                .filter(row -> row.code() == 6)
                .map(RedoWriter.Row::sequence)
                .collect(Collectors.toSet());
        for (RedoWriter.Log log : logs) {
            for (int i = 0; i < log.rows().size(); i++) {
                RedoWriter.Row row = log.rows().get(i);
                // A statement is shown only if all of its redo is mined.
                if (inRange.test(row)
                        && row.code() != 0
                        && (row.statement() == 0
                                || sizes.get(row.statement()).equals(redo.statementSizes.get(row.statement())))) {
                    add(
                            log,
                            i,
                            (row.undo() || row.code() == 36) && !started.contains(row.sequence())
                                    ? UNKNOWN_SEQUENCE
                                    : row.sequence());
                }
            }
        }
    }

    private void add(RedoWriter.Log log, int index, long sequence) {
        RedoWriter.Row row = log.rows().get(index);
        ModelTable atChange = row.table();
        ModelTable current = atChange == null
                ? null
                : model.tables().stream()
                        .filter(table -> table.id() == atChange.id())
                        .findFirst()
                        .orElse(null);
        String owner = row.code() == 5 ? atChange.schema() : current == null ? "UNKNOWN" : current.schema();
        boolean named = current != null && current.columns().equals(atChange.columns());
        String sql = row.sql()
                .apply(new RedoText(
                        atChange,
                        "\"" + owner + "\".\"" + (current == null ? "OBJ# " + row.object() : current.name()) + "\"",
                        named));
        boolean hasAddress = row.code() == 36 ? index % 2 == 0 : row.code() != 7 || index % 11 != 0;
        int at = 0;
        do {
            String piece = sql == null ? null : sql.substring(at, Math.min(sql.length(), at + MAX_PIECE_CHARS));
            at += MAX_PIECE_CHARS;
            SqlEndpoint.insert(
                    views,
                    "V$LOGMNR_CONTENTS",
                    row.scn(),
                    row.time().withNano(0),
                    row.slot() == 0 ? 0 : 7,
                    row.slot(),
                    sequence,
                    row.code(),
                    row.undo() ? 1 : 0,
                    owner,
                    row.rowId(),
                    hasAddress ? log.sequence() : 0,
                    hasAddress ? 2 + index / RedoWriter.ROWS_PER_BLOCK : 0,
                    hasAddress ? 16 + index % RedoWriter.ROWS_PER_BLOCK * 100 : 0,
                    row.object(),
                    piece,
                    sql != null && at < sql.length() ? 1 : 0,
                    row.code() == 5 ? "USER DDL (PlSql=0 RecDep=0)" : null,
                    named ? 0 : 2,
                    row.container(),
                    log.thread());
        } while (sql != null && at < sql.length());
    }
}
