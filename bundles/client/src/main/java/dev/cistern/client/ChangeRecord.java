package dev.cistern.client;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One record of a store's log. An accessor that does not apply to the record's {@link #op} returns an empty value. */
public final class ChangeRecord {
    private final Map<String, @Nullable Object> fields;
    private final int jsonBytes;

    ChangeRecord(Map<String, @Nullable Object> fields, int jsonBytes) {
        this.fields = fields;
        this.jsonBytes = jsonBytes;
    }

    /** Parses a line of Cistern's own format. */
    static ChangeRecord of(Message line) {
        try {
            return new ChangeRecord(JsonReader.object(line.json()), line.json().length);
        } catch (IOException e) {
            throw new ClientException(
                    0,
                    "The record at offset " + line.offset() + " is not JSON. Check any proxy in front of Cistern.",
                    e);
        }
    }

    public long offset() {
        return ((Number) requireNonNull(fields.get("offset"))).longValue();
    }

    public Op op() {
        return Op.of(text("op"));
    }

    /** The id that the source gave the record's transaction. */
    public String transactionId() {
        return text("tx");
    }

    /** The time at which the record's transaction committed at the source. */
    public Instant time() {
        return Instant.parse(text("time"));
    }

    public String database() {
        return text("db");
    }

    /** The table's schema; empty for a source without schemas, such as MySQL. */
    public String schema() {
        return text("schema");
    }

    public String table() {
        return text("table");
    }

    /** The primary key after the change, or before it for a delete. */
    public Row key() {
        return new Row(fields.get("key"), List.of());
    }

    /** The previous primary key, if an update changed it. */
    public Optional<Row> oldKey() {
        return Optional.ofNullable(fields.get("oldKey")).map(key -> new Row(key, List.of()));
    }

    /** The row before the change, with only the known columns. Unless the table is kept, PostgreSQL usually sends only the key. */
    public Row before() {
        return new Row(fields.get("before"), list("untrusted"));
    }

    /** The row after the change, without the {@link #unchanged} columns. */
    public Row after() {
        return new Row(fields.get("after"), List.of());
    }

    /** The columns that are missing from {@link #after} because the source omits values that did not change. */
    public List<String> unchanged() {
        return list("unchanged").stream().map(String::valueOf).toList();
    }

    /** Whether the source did not log this change: it is a cascade, or a difference that a repair found. */
    public boolean isDerived() {
        return Boolean.TRUE.equals(fields.get("derived"));
    }

    /** The SQL text of a {@code ddl} or {@code statement} record. */
    public String sql() {
        return text("sql");
    }

    /** Returns any field by its JSON name, such as {@code renamedFrom} or {@code position}. */
    public Optional<Object> field(String name) {
        return Optional.ofNullable(fields.get(name));
    }

    @Override
    public String toString() {
        return fields.toString();
    }

    int jsonBytes() {
        return jsonBytes;
    }

    private String text(String name) {
        return fields.get(name) instanceof String text ? text : "";
    }

    private List<?> list(String name) {
        return fields.get(name) instanceof List<?> list ? list : List.of();
    }
}
