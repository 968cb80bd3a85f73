package dev.cistern.runtime.snapshot;

import dev.cistern.api.model.ChangeSource;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableSchema;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The way into a log between two of its reader's transactions. All but {@link #withLock} need the turn. */
public interface LogAppender {
    /** Keeps the reader out of the log meanwhile. The reader has the turn while it appends. */
    <T> T withLock(Supplier<T> work);

    default void runInTurn(Runnable work) {
        withLock(() -> {
            work.run();
            return true;
        });
    }

    /** The keys of the state that start with a prefix. */
    Map<String, byte[]> state(String prefix);

    TableSchema define(TableDefinition table);

    /** Of a schema that this attempt has defined. */
    TableSchema schema(int id);

    long nextOffset();

    /** As part of the append under way, or else of the next. */
    void putState(String key, byte @Nullable [] value);

    /** Appends a transaction at the reader's position. */
    void insert(ChangeSource records);

    void sync();

    /** Throws the failure of an earlier append or commit. */
    void checkWritable();
}
