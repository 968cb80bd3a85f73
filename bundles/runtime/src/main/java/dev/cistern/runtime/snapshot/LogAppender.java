package dev.cistern.runtime.snapshot;

import dev.cistern.api.model.ChangeSource;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableSchema;
import dev.cistern.runtime.state.LogState;
import java.util.function.Supplier;

/** The way into a log between two of its reader's transactions. All but {@link #withLock} need the turn. */
public interface LogAppender extends LogState {
    /** Keeps the reader out of the log meanwhile. The reader has the turn while it appends. */
    <T> T withLock(Supplier<T> work);

    default void runWithLock(Runnable work) {
        withLock(() -> {
            work.run();
            return true;
        });
    }

    TableSchema define(TableDefinition table);

    /** Of a schema that this attempt has defined. */
    TableSchema schema(int id);

    long nextOffset();

    /** Appends a transaction at the reader's position. */
    void insert(ChangeSource records);

    void sync();

    /** Throws the failure of an earlier append or commit. */
    void checkWritable();
}
