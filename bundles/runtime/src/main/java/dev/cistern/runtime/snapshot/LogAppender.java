package dev.cistern.runtime.snapshot;

import dev.cistern.api.model.ChangeSource;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableSchema;
import dev.cistern.runtime.state.LogState;
import java.util.function.Supplier;

/** Appends snapshot records between the reader's transactions. Call every other method inside {@link #withLock}. */
public interface LogAppender extends LogState {
    /** Runs work while the reader cannot append. The lock is reentrant, and the reader holds it during its appends. */
    <T> T withLock(Supplier<T> work);

    default void runWithLock(Runnable work) {
        withLock(() -> {
            work.run();
            return true;
        });
    }

    TableSchema define(TableDefinition table);

    /** A schema that was defined during this connection attempt. */
    TableSchema schema(int id);

    long nextOffset();

    /** Appends a transaction at the reader's current position. */
    void insert(ChangeSource records);

    /** Waits until everything that was appended is durable. */
    void sync();

    /** Throws if an earlier append or commit has failed. */
    void checkWritable();
}
