package dev.cistern.reader.mysql.cascade;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.ChangeSource;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.Cascades;
import dev.cistern.api.rows.Unlogged;
import dev.cistern.api.transaction.Transaction;
import dev.cistern.binlog.connection.MySqlConnections;
import dev.cistern.binlog.cursor.StatementLookahead;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.schema.MySqlCatalogue;
import dev.cistern.binlog.schema.SchemaFile;
import dev.cistern.binlog.table.TableMap;
import dev.cistern.mysql.sql.LoggedStatement;
import dev.cistern.mysql.sql.SchemaChange;
import dev.cistern.mysql.sql.StatementParser;
import dev.cistern.mysql.sql.TableChange;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The MySQL reader's one entry point for cascades. It follows the foreign keys through DDL, has the tables that they
 * change kept, and adds the derived changes to each transaction. Only the capture thread uses it.
 */
public final class CascadeTracker {
    /** Row event flags. With either, the event has no cascades that the binlog lacks. */
    private static final int FOREIGN_KEY_CHECKS_OFF = 0x02;

    private static final int CASCADES_ARE_LOGGED = 0x10;

    /** Present in the reader's state once a server that logs its own cascades has logged a change without them. */
    private static final String SAW_UNLOGGED = "unlogged cascades";

    /**
     * The server behind the binlog.
     *
     * @param logsCascades whether it logs the cascades of its own statements. As a replica it may still log none.
     * @param mayLoseDeletes whether it can keep a row that one foreign key deletes and another sets to NULL, as MySQL 5.7.20 does
     */
    public record Server(MySqlConnections connections, boolean logsCascades, boolean mayLoseDeletes) {}

    private final Capture capture;
    private final UnaryOperator<TableId> canonical;
    private final ByteWriter prefixed = new ByteWriter();
    private @Nullable ForeignKeyHistory history;
    private @Nullable ForeignKeyCatalogue catalogue;
    private @Nullable LaterDdl laterDdl;
    private @Nullable ServerCollations collations;
    private CascadeGraph graph = new CascadeGraph(Stream.empty(), table -> false);
    private boolean needsRows = true;
    private boolean mayLoseDeletes;

    /** The tables that the current transaction has shown to have missed cascades. */
    private final List<TableId> missedEarlier = new ArrayList<>();

    private boolean confirmationDue;

    /** Whether any buffered change may have a prefix. */
    private boolean hasPrefixed;

    /** The tracker derives nothing until {@link #start} is called. */
    public CascadeTracker(Capture capture, UnaryOperator<TableId> canonical) {
        this.capture = capture;
        this.canonical = canonical;
    }

    /** Loads the foreign keys. Without a server they are known only from DDL and the schema file, and every cascade becomes a gap. */
    public void start(Optional<Server> server, Optional<Path> schemaFile, StatementLookahead lookahead) {
        ForeignKeyHistory loaded = new ForeignKeyHistory(capture.state(), canonical);
        history = loaded;
        if (server.isPresent()) {
            catalogue = new ForeignKeyCatalogue(server.get().connections);
            laterDdl = new LaterDdl(lookahead, canonical);
            collations = new ServerCollations(server.get().connections);
            mayLoseDeletes = server.get().mayLoseDeletes;
            needsRows = !server.get().logsCascades
                    || capture.state().get(SAW_UNLOGGED).isPresent();
            loaded.refresh(catalogue, laterDdl, this::captures);
        } else {
            schemaFile.ifPresent(file -> SchemaFile.forEachStatement(
                    file,
                    query -> StatementParser.effectOf(query).changes().forEach(change -> {
                        if (change instanceof SchemaChange.CreateTable create) {
                            loaded.declare(query, canonical.apply(create.table()));
                        }
                    })));
        }
        rebuildGraph();
    }

    /** Call it instead of {@link #start} if the store ignores cascades. */
    public void discardHistory() {
        ForeignKeyHistory.discard(capture.state());
    }

    /** Follows a DDL statement, given its effect on each table, whether captured or not. */
    public void apply(LoggedStatement query, List<TableChange> changes, Predicate<TableChange> creates) {
        if (history == null) {
            return;
        }
        boolean changed = false;
        for (TableChange change : changes) {
            changed |= creates.test(change) && history.tableCreated(change.table());
            changed |= history.apply(query, change);
            if (history.dropsUnknownKey(query, change.table())) {
                missedEarlier.add(change.table());
            }
            if (!captures(change.table()) && !creates.test(change)) {
                capture.cascades().discard(change.table());
            }
        }
        if (changed) {
            rebuildGraph();
        }
        confirmationDue = !graph.unconfirmed().isEmpty();
    }

    /**
     * Asks the server about the foreign keys that DDL has changed. Call it before rows are decoded, so that a migration of
     * many statements costs one query. Returns true if tables must then be decoded differently.
     */
    public boolean confirmIfDue() {
        if (!confirmationDue || history == null || catalogue == null || laterDdl == null) {
            return false;
        }
        Set<TableId> asked = new HashSet<>();
        // A confirmed key can lead to a parent whose own keys were of no interest so far.
        while (asked.addAll(graph.unconfirmed())) {
            history.confirm(graph.unconfirmed(), catalogue, laterDdl);
            rebuildGraph();
        }
        confirmationDue = false;
        return true;
    }

    /** Whether cascades into captured tables involve a table, so that its rows must be decoded. */
    public boolean involves(TableId table) {
        return graph.columnsOf(canonical.apply(table)) != null;
    }

    /** The schema for an involved table that is not captured. It has only the columns that cascades need. */
    public TableSchema schemaOfUncaptured(TableDefinition table) {
        return capture.cascades()
                .schemaOfUncaptured(table.withKeyAnd(requireNonNull(graph.columnsOf(canonical.apply(table.id())))));
    }

    /** Returns where the records of a row event go; null if they are not needed. */
    public @Nullable Consumer<ByteWriter> bufferFor(Event rows, TableId table, Consumer<ByteWriter> transaction) {
        if (graph.isEmpty()) {
            return transaction;
        }
        TableId name = canonical.apply(table);
        boolean cascades = rows.type().rowOp() != Op.INSERT
                && !graph.referencing(name).isEmpty()
                && (TableMap.flagsOf(rows) & (FOREIGN_KEY_CHECKS_OFF | CASCADES_ARE_LOGGED)) == 0;
        if (cascades && !needsRows) {
            needsRows = true;
            capture.state().put(SAW_UNLOGGED, new byte[0]);
            rebuildGraph();
        }
        boolean wanted = captures(table) || (needsRows && graph.required().containsKey(name));
        if (!cascades) {
            return wanted ? transaction : null;
        }
        hasPrefixed = true;
        return record -> {
            transaction.accept(CascadeFinisher.withPrefix(
                    CascadeFinisher.CASCADES | (wanted ? 0 : CascadeFinisher.DROPPED), record, prefixed));
            prefixed.clear();
        };
    }

    /** Ends a transaction, and returns its changes together with those that they have caused. */
    public ChangeSource commit(Transaction transaction) {
        Cascades cascades = capture.cascades();
        ChangeSource changes = hasPrefixed
                ? transaction.commit(new CascadeFinisher(
                        records -> new CascadeDeriver(graph, cascades, collations, mayLoseDeletes, records),
                        cascades::schema))
                : transaction.commit();
        return missedEarlier.isEmpty()
                ? changes
                : records -> {
                    changes.drainTo(records);
                    missedEarlier.forEach(table ->
                            cascades.reportUnlogged(table, Unlogged.ANY_CHANGE, CascadeDeriver.GAP_REASON, records));
                    missedEarlier.clear();
                };
    }

    private void rebuildGraph() {
        graph = new CascadeGraph(requireNonNull(history).all(), this::captures);
        capture.cascades().require(needsRows ? graph.required() : Map.of());
        confirmationDue = !graph.unconfirmed().isEmpty();
    }

    private boolean captures(TableId table) {
        return !MySqlCatalogue.isSystem(table) && capture.matchesFilter(table);
    }
}
