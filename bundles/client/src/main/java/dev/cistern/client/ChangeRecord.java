package dev.cistern.client;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One record of a store's log. What does not apply to its {@link #op} is empty. */
public final class ChangeRecord {
    private final Map<String, @Nullable Object> fields;
    private final int size;

    ChangeRecord(Map<String, @Nullable Object> fields, int size) {
        this.fields = fields;
        this.size = size;
    }

    public long offset() {
        return ((Number) requireNonNull(fields.get("offset"))).longValue();
    }

    public Op op() {
        return Op.of(text("op"));
    }

    /** The source's id of its transaction. */
    public String transactionId() {
        return text("tx");
    }

    /** When its transaction committed at the source. */
    public Instant time() {
        return Instant.parse(text("time"));
    }

    public String database() {
        return text("db");
    }

    /** Empty where the source has no schemas. */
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

    /** The former key, if it changed. */
    public Optional<Row> oldKey() {
        return Optional.ofNullable(fields.get("oldKey")).map(key -> new Row(key, List.of()));
    }

    /** The columns that the source vouches for. PostgreSQL usually sends only the key. */
    public Row before() {
        return new Row(fields.get("before"), list("untrusted"));
    }

    /** All columns but the {@link #unchanged} ones. */
    public Row after() {
        return new Row(fields.get("after"), List.of());
    }

    /** The columns that an update left as they were, and that the source did not send. */
    public List<String> unchanged() {
        return list("unchanged").stream().map(String::valueOf).toList();
    }

    /** Of {@code ddl} and {@code statement}. */
    public String sql() {
        return text("sql");
    }

    /** Any field by its name in JSON, such as {@code renamedFrom} or {@code position}. */
    public Optional<Object> field(String name) {
        return Optional.ofNullable(fields.get(name));
    }

    @Override
    public String toString() {
        return fields.toString();
    }

    /** The bytes of its JSON. */
    int size() {
        return size;
    }

    private String text(String name) {
        return fields.get(name) instanceof String text ? text : "";
    }

    private List<?> list(String name) {
        return fields.get(name) instanceof List<?> list ? list : List.of();
    }
}
