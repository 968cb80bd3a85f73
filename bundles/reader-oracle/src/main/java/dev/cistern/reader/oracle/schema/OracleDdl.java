package dev.cistern.reader.oracle.schema;

import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Capture;
import dev.cistern.reader.oracle.connection.mining.RedoRow;
import dev.cistern.support.capture.TableEventWriter;
import dev.cistern.support.sql.SqlTokens;
import dev.cistern.support.sql.TableStatement;
import java.util.List;
import java.util.Set;

/** Applies committed DDL to the history, and writes its records. */
public final class OracleDdl {
    private final Capture capture;
    private final OracleSchemaHistory history;
    private final OracleCatalogue catalogue;
    private final TableEventWriter notices;

    public OracleDdl(Capture capture, OracleSchemaHistory history) {
        this.capture = capture;
        this.history = history;
        catalogue = history.catalogue();
        notices = new TableEventWriter(capture);
    }

    public void apply(RedoRow row, ChangeSink records) {
        SqlTokens tokens = new SqlTokens(row.sql());
        TableStatement head = TableStatement.read(tokens).orElse(null);
        if (head == null) {
            return;
        }
        TableId id = catalogue.id(head.schema().isEmpty() ? row.owner() : head.schema(), head.table());
        String sql = row.sql().strip().replaceFirst(";$", "");
        if (head.verb() == TableStatement.Verb.CREATE) {
            if (!catalogue.isOraclesOwn(id.namespace())) {
                announce(id, create(id, row, tokens), sql, records);
            }
            return;
        }
        // A store that starts in the past knows a table by today's name.
        OracleTable table =
                history.withObject(row.object()).or(() -> history.named(id)).orElse(null);
        if (table == null) {
            if (head.verb() == TableStatement.Verb.DROP
                    && row.scn() <= history.begunAt()
                    && !catalogue.isOraclesOwn(id.namespace())) {
                notices.gap(
                        id, "The table was dropped before the store was made, so its rows could not be read", records);
                notices.dropped(id, sql, records);
            }
        } else if (head.verb() == TableStatement.Verb.TRUNCATE) {
            notices.truncated(table.id(), records);
        } else if (head.verb() == TableStatement.Verb.DROP) {
            history.remove(table);
            notices.dropped(table.id(), sql, records);
        } else if (head.renames()) {
            history.remove(table);
            announce(id, table.named(head.newName()), sql, records);
        } else {
            announce(table.id(), alter(table, row, tokens), sql, records);
        }
    }

    private void announce(TableId former, OracleTable changed, String sql, ChangeSink records) {
        OracleTable table = history.completed(history.put(changed));
        history.requireMined(table);
        notices.ddl(former, table.shape().definition(table.id()), sql, records);
    }

    private OracleTable create(TableId id, RedoRow row, SqlTokens tokens) {
        history.withObject(row.object()).ifPresent(history::remove);
        OracleDdlGrammar grammar = new OracleDdlGrammar(tokens, TableColumns.UNKNOWN);
        boolean followed = follows(grammar::create);
        OracleTable table = new OracleTable(id, row.object(), Set.of(), grammar.divided(), TableColumns.UNKNOWN);
        table = (row.object() == 0 ? catalogue.table(id) : catalogue.tableOf(row.object()))
                .map(table::withPartsOf)
                .orElse(table);
        // Kept even if it is not captured, since it may be renamed into the filter.
        return followed ? table.with(confirmed(table, grammar, row)) : table;
    }

    private OracleTable alter(OracleTable before, RedoRow row, SqlTokens tokens) {
        OracleDdlGrammar grammar = new OracleDdlGrammar(tokens, before.shape());
        boolean followed = follows(grammar::alter)
                && before.shape().isKnown()
                && row.scn() > before.shape().readAt();
        OracleTable table = new OracleTable(
                before.id(),
                before.object(),
                before.parts(),
                before.divided() || grammar.divided(),
                TableColumns.UNKNOWN);
        if (grammar.movesRows() && capture.includes(table.id())) {
            capture.warn(
                    "partitions of " + table.id(),
                    "A partition of " + table.id()
                            + " was dropped, truncated or exchanged. The log does not hold the rows that this moved.");
        }
        if (grammar.divided()) {
            table = catalogue.tableOf(table.object()).map(table::withPartsOf).orElse(table);
        }
        return followed ? table.with(confirmed(table, grammar, row)) : table;
    }

    /** Only the catalogue knows hidden columns and constraints' names. It counts where it shows the same columns. */
    private TableColumns confirmed(OracleTable table, OracleDdlGrammar grammar, RedoRow row) {
        TableColumns read = grammar.shape();
        if (!capture.includes(table.id())) {
            return grammar.keyInDoubt() ? TableColumns.UNKNOWN : read;
        }
        TableColumns today = history.today(table);
        boolean sameLayout = today.looksLike(read) && (!read.numbered() || today.since() <= row.time());
        boolean keyDropped =
                grammar.keyInDoubt() && today.isKnown() && !today.key().equals(read.key());
        return new TableColumns(
                sameLayout ? today.columns() : read.columns(),
                keyDropped ? List.of() : read.key(),
                sameLayout || read.numbered(),
                0,
                0);
    }

    private static boolean follows(Runnable reading) {
        try {
            reading.run();
            return true;
        } catch (IllegalArgumentException e) {
            return false;
        }
    }
}
