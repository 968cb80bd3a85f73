package dev.cistern.reader.db2.schema;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.model.TableId;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.reader.db2.log.Db2Change;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Reads the current table definitions from the SYSCAT views. */
public record Db2Catalogue(JdbcSession session, String database) {
    /** A table without its columns, and the storage options that decide whether its changes can be read. */
    public record Listing(
            Db2Table table,
            boolean dataCapture,
            boolean valueCompression,
            boolean columnOrganized,
            long estimatedRows) {}

    private static final String TABLES = """
            SELECT RTRIM(T.TABSCHEMA), T.TABNAME, T.TBSPACEID, T.TABLEID, P.TBSPACEID, P.PARTITIONOBJECTID, T.DATACAPTURE,
              T.COMPRESSION, SUBSTR(T.PROPERTY, 20, 1), T.CARD
            FROM SYSCAT.TABLES T LEFT JOIN SYSCAT.DATAPARTITIONS P ON P.TABSCHEMA = T.TABSCHEMA AND P.TABNAME = T.TABNAME
            WHERE T.TYPE IN ('T', 'S') AND T.TABSCHEMA NOT LIKE 'SYS%'""";

    private static final String COLUMNS = """
            SELECT C.COLNAME, COALESCE(D.SOURCENAME, C.TYPENAME), COALESCE(D.LENGTH, C.LENGTH), COALESCE(D.SCALE, C.SCALE),
              C.NULLS, COALESCE(D.CODEPAGE, C.CODEPAGE), C.KEYSEQ
            FROM SYSCAT.COLUMNS C LEFT JOIN SYSCAT.DATATYPES D
              ON D.TYPESCHEMA = C.TYPESCHEMA AND D.TYPENAME = C.TYPENAME AND D.METATYPE = 'T' AND D.TYPEMODULENAME IS NULL
            WHERE C.TABSCHEMA = ? AND C.TABNAME = ? ORDER BY C.COLNO""";

    public Collection<Listing> tables() {
        Map<TableId, Listing> tables = new LinkedHashMap<>();
        session.forEachRow(TABLES, row -> {
            TableId id = new TableId(database, row.getString(1), row.getString(2));
            if (!tables.containsKey(id)) {
                List<Integer> ownIds = new ArrayList<>(List.of(Db2Change.tableIds(row.getInt(3), row.getInt(4))));
                Db2Table table = new Db2Table(id, ownIds, List.of(), List.of(), 0);
                boolean dataCapture = JdbcSession.textOrEmpty(row, 7).matches("[YL]");
                boolean valueCompression = JdbcSession.textOrEmpty(row, 8).matches("[VB]");
                boolean columnOrganized = JdbcSession.textOrEmpty(row, 9).equals("Y");
                tables.put(
                        id,
                        new Listing(
                                table, dataCapture, valueCompression, columnOrganized, Math.max(0, row.getLong(10))));
            }
            List<Integer> ids = requireNonNull(tables.get(id)).table().ids();
            int partition = Db2Change.tableIds(row.getInt(5), row.getInt(6));
            if (row.getString(6) != null && !ids.contains(partition)) {
                ids.add(partition);
            }
        });
        return tables.values();
    }

    public Db2Table withColumns(Db2Table table) {
        List<Db2Column> columns = new ArrayList<>();
        Map<Integer, Integer> key = new TreeMap<>();
        JdbcSession.RowConsumer addColumn = row -> {
            if (row.getInt(7) > 0) {
                key.put(row.getInt(7), columns.size());
            }
            String type = row.getString(2).strip();
            boolean nullable = row.getString(5).equals("Y");
            columns.add(new Db2Column(row.getString(1), type, row.getInt(3), row.getInt(4), nullable, row.getInt(6)));
        };
        session.forEachRow(
                COLUMNS, addColumn, table.id().namespace(), table.id().table());
        return new Db2Table(table.id(), table.ids(), columns, List.copyOf(key.values()), columns.size());
    }

    /** Finds the table that currently has the given ids, and reads its columns. */
    Optional<Db2Table> findByIds(int ids) {
        return tables().stream()
                .map(Listing::table)
                .filter(table -> table.ids().contains(ids))
                .findFirst()
                .map(this::withColumns);
    }
}
