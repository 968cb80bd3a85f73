package dev.cistern.runtime.snapshot;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.ChangeSource;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.common.records.Gap;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A log without files or threads. It keeps its state, and a line of text for each record. */
final class InMemoryLog implements LogAppender {
    /** Each record as its op, its table and its outcome, such as {@code snapshot-end shop.a done}. */
    final List<String> records = new ArrayList<>();

    private final SortedMap<String, byte[]> state = new TreeMap<>();
    private final List<TableSchema> schemas = new ArrayList<>();

    /** Appends a gap and returns its record. A null table stands for all tables. */
    LogRecord appendGap(@Nullable TableId table) {
        ByteWriter encoded = new ByteWriter();
        long offset = nextOffset();
        new Gap(table == null ? null : define(TableDefinition.nameOnly(table)), "test")
                .writeTo(encoded::put, new RecordWriter());
        insert(sink -> sink.accept(encoded));
        return new LogRecord().wrap(offset, encoded.array(), 0, encoded.size(), this::schema);
    }

    /** The log as a sink sees it. Only {@link ChangeLog#state} works. */
    ChangeLog asChangeLog() {
        return (ChangeLog) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {ChangeLog.class},
                (proxy, method, arguments) -> state((String) arguments[0]));
    }

    @Override
    public <T> T withLock(Supplier<T> work) {
        return work.get();
    }

    @Override
    public SortedMap<String, byte[]> state(String prefix) {
        return new TreeMap<>(state.subMap(prefix, prefix + Character.MAX_VALUE));
    }

    @Override
    public void putState(String key, byte @Nullable [] value) {
        state.compute(key, (same, previous) -> value);
    }

    @Override
    public TableSchema define(TableDefinition table) {
        schemas.add(new TableSchema(schemas.size() + 1, table));
        return schema(schemas.size());
    }

    @Override
    public TableSchema schema(int id) {
        return schemas.get(id - 1);
    }

    @Override
    public long nextOffset() {
        return records.size();
    }

    @Override
    public void insert(ChangeSource source) {
        source.drainTo((data, offset, length) -> {
            LogRecord record = new LogRecord().wrap(nextOffset(), data, offset, length, this::schema);
            TableSchema schema = record.schema();
            String outcome = record.op() == Op.SNAPSHOT_END
                    ? " " + record.fields().text(Field.OUTCOME).orElseThrow()
                    : "";
            records.add(record.op().label() + " " + (schema == null ? "*" : schema.table()) + outcome);
        });
    }

    @Override
    public void sync() {}

    @Override
    public void checkWritable() {}
}
