package dev.cistern.itests.oracle;

import dev.cistern.itests.history.Model;
import dev.cistern.itests.history.ModelEvent;
import dev.cistern.itests.history.ModelTable;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.function.BiPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Answers the queries of users' tables: lookups of one row, which can be flashback queries, and the reads of snapshots. */
record OracleTables(Model model, SortedMap<Long, ModelEvent.Commit> commitsByScn) {
    private static final Pattern LOOKUP =
            Pattern.compile("SELECT (.+) FROM \"(\\w+)\"\\.\"(\\w+)\"( AS OF SCN \\?)? WHERE (\"id\"|ROWID) = \\?");
    private static final DateTimeFormatter TIMESTAMP = DateTimeFormatter.ofPattern(" uuuu-MM-dd HH:mm:ss.SSSSSSSSS");

    static boolean isQueryOfTable(String sql) {
        return sql.contains(" FROM \"");
    }

    List<Object[]> query(String sql, List<Object> parameters) throws SQLException {
        String plain = sql.replaceAll("TO_CHAR\\((\"\\w+\")\\)", "$1");
        Matcher lookup = LOOKUP.matcher(plain);
        List<Object[]> rows = lookup.matches() ? lookUp(lookup, parameters) : model.query(plain, parameters);
        rows.forEach(row ->
                Arrays.setAll(row, i -> row[i] instanceof LocalDateTime time ? time.format(TIMESTAMP) : row[i]));
        return rows;
    }

    private List<Object[]> lookUp(Matcher lookup, List<Object> parameters) throws SQLException {
        ModelTable table = model.table(lookup.group(2), lookup.group(3)).orElseThrow(() -> OracleStandIn.error(942));
        Object wanted = parameters.get(parameters.size() - 1);
        BiPredicate<ModelEvent.Change, List<Object>> isWanted = (change, image) -> image != null
                && (wanted instanceof Long key
                        ? image.get(0).equals(key.intValue())
                        : RedoWriter.rowId(change).equals(wanted));
        List<Object[]> found = new ArrayList<>();
        for (ModelEvent.Commit commit : commitsByScn
                .headMap(lookup.group(4) == null ? Long.MAX_VALUE : (Long) parameters.get(0) + 1)
                .values()) {
            for (ModelEvent event : commit.survivors()) {
                if (event instanceof ModelEvent.Change change && change.table().id() == table.id()) {
                    if (isWanted.test(change, change.before())) {
                        found.clear();
                    }
                    if (isWanted.test(change, change.after())) {
                        found.add(Stream.of(lookup.group(1).split(", "))
                                .map(name -> change.after().get(change.table().indexOf(name.replace("\"", ""))))
                                .toArray());
                    }
                }
            }
        }
        return found;
    }
}
