package dev.cistern.reader.mysql.partition;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Capture;
import dev.cistern.binlog.cursor.StatementLookahead;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.mysql.sql.LoggedStatement;
import dev.cistern.mysql.sql.PartitionClause;
import dev.cistern.mysql.sql.SchemaChange;
import dev.cistern.mysql.sql.TableChange;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * The range partitions of the captured tables at the reader's position, kept in the reader's state.
 *
 * <p>A bound in a statement can be an expression that depends on the session, so bounds come only from the catalogue. They
 * are adopted if the binlog has no later DDL on the table. Only the capture thread uses this class.
 */
public final class PartitionHistory {
    private static final String PREFIX = "partitions\0";

    private final Capture capture;
    private final UnaryOperator<TableId> canonical;
    private final Optional<PartitionCatalogue> catalogue;
    private final StatementLookahead lookahead;

    /** The tables whose partitions are to be read from the catalogue. */
    private final Set<TableId> due = new HashSet<>();

    /** The last DDL on each table that the lookahead has seen. An empty table name stands for a dropped database. */
    private final Map<TableId, BinlogOffset> lastDdl = new HashMap<>();

    public PartitionHistory(
            Capture capture,
            UnaryOperator<TableId> canonical,
            Optional<PartitionCatalogue> catalogue,
            StatementLookahead lookahead) {
        this.capture = capture;
        this.canonical = canonical;
        this.catalogue = catalogue;
        this.lookahead = lookahead;
    }

    /** Reads the partitions of all captured tables. Call it before the first transaction. */
    public void start() {
        // The part of the binlog that a repositioned store skips may have changed any partition.
        if (capture.repositionTarget().isPresent()) {
            capture.state().keys(PREFIX).forEach(capture.state()::remove);
        }
        catalogue.ifPresent(
                server -> server.partitionedTables().stream().map(canonical).forEach(due::add));
        readDueTables();
    }

    /** Follows one statement's effect on one table. Returns the partitions that it has emptied, if it did nothing else. */
    public Optional<RangePartitions.Removal> apply(LoggedStatement query, TableChange change) {
        TableId table = requireNonNullElse(change.previousName(), change.table());
        Optional<RangePartitions> before = partitionsOf(table);
        boolean namesPartitions = query.sql().toUpperCase(Locale.ROOT).contains("PARTITION");
        if (before.isPresent() || namesPartitions) {
            due.addAll(List.of(table, change.table()));
        }
        if (before.isEmpty()) {
            return Optional.empty();
        }
        Optional<PartitionClause> clause = PartitionClause.of(query);
        if (clause.isPresent()) {
            capture.state().put(keyOf(table), before.get().after(clause.get()).encode());
        } else if (namesPartitions
                || !Set.of(TableChange.Kind.TUNED, TableChange.Kind.TRUNCATED).contains(change.kind())) {
            capture.state().remove(keyOf(table));
        }
        return clause.filter(PartitionClause::removesRows)
                .map(found -> new RangePartitions.Removal(before.get(), found.names()));
    }

    /** Reads the partitions that DDL has changed. Call it at a row or a heartbeat, so that several statements cost one read. */
    public void readDueTables() {
        if (due.isEmpty()) {
            return;
        }
        List<TableId> tables = due.stream()
                .filter(table -> capture.matchesFilter(table) && !hasLaterDdl(table))
                .toList();
        due.clear();
        if (tables.isEmpty() || catalogue.isEmpty()) {
            return;
        }
        Map<TableId, RangePartitions> changed = new HashMap<>(catalogue.get().read(tables));
        changed.entrySet().removeIf(live -> partitionsOf(live.getKey()).equals(Optional.of(live.getValue())));
        if (!changed.isEmpty()) {
            // DDL is logged before the catalogue shows it, so the binlog must be scanned second.
            lookahead.scanToEnd((statement, at) -> statement.effect().changes().forEach(change -> record(change, at)));
        }
        changed.keySet().removeIf(this::hasLaterDdl);
        changed.forEach((table, partitions) -> capture.state().put(keyOf(table), partitions.encode()));
    }

    private boolean hasLaterDdl(TableId table) {
        return lookahead.isAhead(lastDdl.get(table))
                || lookahead.isAhead(lastDdl.get(TableId.of(table.database(), "")));
    }

    private void record(SchemaChange change, BinlogOffset at) {
        Consumer<TableId> touch = table -> lastDdl.put(canonical.apply(table), at);
        if (change instanceof SchemaChange.AlterTable alter) {
            List.of(alter.table(), alter.newName()).forEach(touch);
        } else if (change instanceof SchemaChange.CreateTable create) {
            touch.accept(create.table());
        } else if (change instanceof SchemaChange.CreateTableLike copy) {
            touch.accept(copy.table());
        } else if (change instanceof SchemaChange.DropTable drop) {
            touch.accept(drop.table());
        } else if (change instanceof SchemaChange.DropDatabase drop) {
            touch.accept(TableId.of(drop.name(), ""));
        }
    }

    private Optional<RangePartitions> partitionsOf(TableId table) {
        return capture.state().get(keyOf(table)).flatMap(RangePartitions::decode);
    }

    private static String keyOf(TableId table) {
        return PREFIX + table.database() + '\0' + table.table();
    }
}
