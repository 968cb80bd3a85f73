package dev.cistern.reader.postgres.snapshot;

import static dev.cistern.support.sql.SqlTokens.quote;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.snapshot.RowSink;
import dev.cistern.api.snapshot.TableScan;
import dev.cistern.reader.postgres.connection.PostgresErrors;
import dev.cistern.reader.postgres.connection.PostgresSession;
import dev.cistern.reader.postgres.decode.CopyRowDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table in chunks with {@code COPY}, which formats values as the stream does. A chunk resumes after the
 * previous chunk's last key, which is kept in that text format. Only the snapshot thread uses this class.
 */
final class CopyScan implements TableScan {
    /** The SQLSTATEs for an undefined table and an undefined schema. */
    private static final Set<String> MISSING_TABLE_STATES = Set.of("42P01", "3F000");

    private final PostgresTableReader reader;
    private final StreamOptions options;
    private final PublishedTable table;
    private final CopyRowDecoder decoder;
    private final List<PublishedTable.KeyPart> key;
    private final @Nullable EncodedKey encodedKey;
    private final String select;

    CopyScan(PostgresTableReader reader, StreamOptions options, PublishedTable table, CopyRowDecoder decoder) {
        this.reader = reader;
        this.options = options;
        this.table = table;
        this.decoder = decoder;
        key = decoder.definition().key().isEmpty() ? List.of() : table.keyParts();
        encodedKey = key.isEmpty() ? null : EncodedKey.ifNeeded(reader.session(), table);
        select = "SELECT " + (encodedKey == null ? "" : encodedKey.column() + ", ")
                + decoder.definition().columns().stream()
                        .map(column -> quote(column.name()))
                        .collect(Collectors.joining(", "))
                + " FROM " + table.fromClause() + " t WHERE " + table.rowFilter();
    }

    @Override
    public TableDefinition definition() {
        return decoder.definition();
    }

    /** Includes the oid, so that a snapshot restarts if its table was dropped and recreated. */
    @Override
    public String ordering() {
        return table.oid() + " " + table.rowFilter() + " "
                + key.stream()
                        .map(part -> part.operators() + " " + part.collation())
                        .toList() + (encodedKey == null ? "" : " encoded");
    }

    @Override
    public Supplier<Optional<String>> barrier() {
        return reader.barrier(definition().id(), table.oid());
    }

    @Override
    public byte[] readAfter(byte[] resumeKey, int limit, RowSink rows) {
        decoder.startAt(resumeKey);
        if (encodedKey != null) {
            encodedKey.startAt(resumeKey);
        }
        String order = key.stream().map(part -> quote(part.name())).collect(Collectors.joining(", "));
        readIfUnchanged(session -> {
            int left = limit;
            for (String range : rangesAfter(resumeKey)) {
                if (left > 0 && !rows.isFull()) {
                    String chunk = key.isEmpty() ? "" : " AND " + range + " ORDER BY " + order + " LIMIT " + left;
                    left -= copy(session, select + chunk, rows);
                }
            }
        });
        return resumeKey();
    }

    @Override
    public void readByKey(List<Row> keys, RowSink rows) {
        String wanted = keys.stream()
                .map(row -> decoder.textsOf(row).stream()
                        .map(PostgresSession::quoteText)
                        .toList())
                .map(values -> String.join(" AND ", comparisons(values, "=")))
                .collect(Collectors.joining(" OR "));
        readIfUnchanged(session -> copy(session, select + " AND (" + wanted + ")", rows));
    }

    /**
     * Returns the conditions that together select the rows after a key, in key order. Each is one index range. A row
     * comparison would be shorter, but cannot name each column's own operator.
     */
    private List<String> rangesAfter(byte[] resumeKey) {
        if (resumeKey.length == 0) {
            return List.of("true");
        }
        ByteReader in = new ByteReader(resumeKey);
        List<String> values = encodedKey != null
                ? encodedKey.texts()
                : Stream.generate(in::string)
                        .limit(key.size())
                        .map(PostgresSession::quoteText)
                        .toList();
        List<String> equal = comparisons(values, "=");
        List<String> greater = comparisons(values, ">");
        List<String> ranges = new ArrayList<>();
        for (int part = key.size() - 1; part >= 0; part--) {
            ranges.add(Stream.concat(equal.stream().limit(part), Stream.of(greater.get(part)))
                    .collect(Collectors.joining(" AND ")));
        }
        return ranges;
    }

    private List<String> comparisons(List<String> values, String operator) {
        return IntStream.range(0, key.size())
                .mapToObj(i -> key.get(i).compare(quote(key.get(i).name()), operator, values.get(i)))
                .toList();
    }

    private byte[] resumeKey() {
        return encodedKey == null ? decoder.resumeKey() : encodedKey.resumeKey();
    }

    private int copy(PostgresSession session, String query, RowSink rows) {
        return session.copy(query, line -> {
            if (encodedKey != null) {
                encodedKey.read(line);
            }
            decoder.write(line, rows.nextRow());
            rows.endRow(this::resumeKey);
            return !rows.isFull();
        });
    }

    /**
     * Locks the table, checks that its definition is unchanged, and runs the read. The first query's ACCESS SHARE lock
     * blocks DDL until the read ends. The read takes its MVCC snapshot after the lock, because a snapshot from before a
     * table rewrite would show an empty table.
     */
    private void readIfUnchanged(Consumer<PostgresSession> read) {
        PostgresSession session = reader.session();
        try {
            session.beginReadOnly("SELECT FROM " + table.fromClause() + " LIMIT 0");
            if (!PublishedTable.find(session, options, definition().id()).equals(Optional.of(table))) {
                throw definitionChanged();
            }
            read.accept(session);
            if (session.isOpen()) {
                session.executeText("COMMIT");
            }
        } catch (CisternException e) {
            String state = PostgresErrors.stateOf(e);
            if (state.equals(PostgresErrors.NO_PRIVILEGE)) {
                throw CisternException.fatal(
                                e.reason(), "Grant the store's role SELECT on it, and BYPASSRLS if it has row security")
                        .because(e);
            }
            throw MISSING_TABLE_STATES.contains(state) ? definitionChanged().because(e) : e;
        }
    }

    private CisternException definitionChanged() {
        return CisternException.retry(
                "The definition of " + definition().id() + " has changed", "Cistern reads it again");
    }
}
