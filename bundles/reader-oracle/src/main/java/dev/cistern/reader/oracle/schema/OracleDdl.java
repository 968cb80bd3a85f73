package dev.cistern.reader.oracle.schema;

import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Capture;
import dev.cistern.reader.oracle.connection.mining.RedoRow;
import dev.cistern.support.capture.TableEventWriter;
import dev.cistern.support.sql.SqlTokens;
import dev.cistern.support.sql.TableStatement;
import dev.cistern.support.sql.UnloggedChanges;
import java.util.List;
import java.util.Set;

/** Applies committed DDL to the schema history, and writes the DDL's records. */
public record OracleDdl(
        Capture capture, OracleSchemaHistory history, OracleCatalogue catalogue, TableEventWriter events) {
    public void apply(RedoRow row, ChangeSink records) {
        SqlTokens tokens = new SqlTokens(row.sql());
        TableStatement statement = TableStatement.read(tokens).orElse(null);
        if (statement == null) {
            return;
        }
        TableId id = catalogue.id(statement.schema().isEmpty() ? row.owner() : statement.schema(), statement.table());
        String sql = row.sql().strip().replaceFirst(";$", "");
        if (statement.verb() == TableStatement.Verb.CREATE) {
            if (!catalogue.isOracleMaintained(id)) {
                storeAndWrite(id, create(id, row, tokens), sql, records);
            }
            return;
        }
        // Look up by object id first: a store that starts in the past knows a table under its current name.
        OracleTable table = history.findByObjectId(row.objectId())
                .or(() -> history.findByName(id))
                .orElse(null);
        if (table == null) {
            if (statement.verb() == TableStatement.Verb.DROP
                    && row.scn() <= history.initialScn()
                    && !catalogue.isOracleMaintained(id)) {
                String reason = "The table was dropped before the store was created, so its rows could not be read";
                events.writeGap(id, reason, records);
                events.writeDrop(id, sql, records);
            }
        } else if (statement.verb() == TableStatement.Verb.TRUNCATE) {
            events.writeTruncate(table.id(), records);
        } else if (statement.verb() == TableStatement.Verb.DROP) {
            history.remove(table);
            events.writeDrop(table.id(), sql, records);
        } else if (statement.renames()) {
            history.remove(table);
            storeAndWrite(id, table.withName(statement.newName()), sql, records);
        } else {
            storeAndWrite(table.id(), alter(table, row, tokens), sql, records);
        }
    }

    private void storeAndWrite(TableId previous, OracleTable changed, String sql, ChangeSink records) {
        OracleTable table = history.ensureColumns(history.put(changed));
        history.requireSupported(table);
        TableDefinition definition = table.layout().definition(table.id());
        events.writeDdl(
                previous, definition, TableStatement.columnChangesOf(sql), UnloggedChanges.of(sql), sql, records);
    }

    private OracleTable create(TableId id, RedoRow row, SqlTokens tokens) {
        history.findByObjectId(row.objectId()).ifPresent(history::remove);
        OracleDdlGrammar grammar = new OracleDdlGrammar(tokens, TableColumns.UNKNOWN);
        boolean parsed = tryParse(grammar::create);
        OracleTable table = new OracleTable(id, row.objectId(), Set.of(), grammar.hasParts(), TableColumns.UNKNOWN);
        table = (row.objectId() == 0 ? catalogue.table(id) : catalogue.tableOf(row.objectId()))
                .map(table::withPartsOf)
                .orElse(table);
        // The columns are kept even if the table is not captured, since a later rename may bring it into the filter.
        return parsed ? table.withLayout(reconcileWithCatalogue(table, grammar, row)) : table;
    }

    private OracleTable alter(OracleTable before, RedoRow row, SqlTokens tokens) {
        OracleDdlGrammar grammar = new OracleDdlGrammar(tokens, before.layout());
        boolean parsed = tryParse(grammar::alter)
                && before.layout().isKnown()
                && row.scn() > before.layout().readAtScn();
        boolean hasParts = before.hasParts() || grammar.hasParts();
        OracleTable table =
                new OracleTable(before.id(), before.objectId(), before.partIds(), hasParts, TableColumns.UNKNOWN);

        if (grammar.hasParts()) {
            table = catalogue.tableOf(table.objectId()).map(table::withPartsOf).orElse(table);
        }
        return parsed ? table.withLayout(reconcileWithCatalogue(table, grammar, row)) : table;
    }

    /**
     * Combines the columns parsed from DDL with the live catalogue, which alone knows hidden columns and which
     * constraint is the primary key. The catalogue's layout is used only if its visible columns match the parsed ones.
     */
    private TableColumns reconcileWithCatalogue(OracleTable table, OracleDdlGrammar grammar, RedoRow row) {
        TableColumns fromDdl = grammar.layout();
        if (!capture.includes(table.id())) {
            return grammar.keyMayBeDropped() ? TableColumns.UNKNOWN : fromDdl;
        }
        TableColumns live = history.liveColumns(table);
        boolean sameLayout = live.hasSameVisibleColumns(fromDdl)
                && (!fromDdl.orderKnown() || live.validSinceSeconds() <= row.clockSeconds());
        boolean keyDropped =
                grammar.keyMayBeDropped() && live.isKnown() && !live.key().equals(fromDdl.key());
        List<OracleColumn> columns = sameLayout ? live.columns() : fromDdl.columns();
        return new TableColumns(
                columns, keyDropped ? List.of() : fromDdl.key(), sameLayout || fromDdl.orderKnown(), 0, 0);
    }

    private static boolean tryParse(Runnable parser) {
        try {
            parser.run();
            return true;
        } catch (IllegalArgumentException e) {
            return false;
        }
    }
}
