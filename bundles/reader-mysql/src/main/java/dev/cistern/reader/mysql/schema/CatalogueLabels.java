package dev.cistern.reader.mysql.schema;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.TableId;
import dev.cistern.binlog.row.RowDecoder;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.binlog.text.MySqlCharset;
import dev.cistern.reader.mysql.server.Server;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;

/**
 * The catalogue prints every character beyond U+FFFF, such as an emoji, as a question mark. So a label with one in it
 * is confirmed by a row of the table before it is used.
 */
record CatalogueLabels(Server server, TableLayout layout) implements RowDecoder.Labels {
    @Override
    public String of(Column column, int member) {
        String printed = column.labels().get(member);
        MySqlCharset charset =
                layout.charsets().get(layout.definition().columns().indexOf(column));
        if (!printed.contains("?") || charset.maxBytes() < 4) {
            return printed;
        }
        TableId table = layout.definition().id();
        return server.ask(connection -> storedLabel(connection, table, column, member))
                .filter(label -> label.replaceAll("[^\\x{0}-\\x{FFFF}]", "?").equals(printed))
                .orElseThrow(
                        () -> CisternException.fatal(
                                "The label '" + printed + "' of " + table + "." + column.name()
                                        + " may hold characters that the catalogue cannot print, and no row shows it",
                                "Run SET PERSIST binlog_row_metadata = 'FULL', store a row with that label, and start the store"));
    }

    private static Optional<String> storedLabel(Connection connection, TableId table, Column column, int member)
            throws SQLException {
        String name = Catalogue.quote(column.name());
        // A SET shows its members in order, so count the earlier ones that the row has too.
        String query = column.type() == LogicalType.ENUM
                ? "SELECT " + name + " FROM " + Catalogue.quote(table) + " WHERE " + name + " + 0 = " + (member + 1)
                : "SELECT SUBSTRING_INDEX(SUBSTRING_INDEX(" + name + ", ',', BIT_COUNT(" + name + " << " + (63 - member)
                        + ")), ',', -1) FROM " + Catalogue.quote(table) + " WHERE " + name + " >> " + member + " & 1";
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(query + " LIMIT 1")) {
            return result.next() ? Optional.of(result.getString(1)) : Optional.empty();
        }
    }
}
