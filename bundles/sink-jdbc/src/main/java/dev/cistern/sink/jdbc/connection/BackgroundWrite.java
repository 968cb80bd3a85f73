package dev.cistern.sink.jdbc.connection;

import dev.cistern.api.CisternException;
import dev.cistern.common.threads.Threads;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Statements that run on a thread of their own, so that the target works while the sink's thread decodes the next changes. */
public final class BackgroundWrite {
    /** Runs statements on the connection. */
    public interface Statements {
        void run() throws SQLException;
    }

    private final Thread thread;

    /** It is read only after the thread has ended. */
    private @Nullable Throwable failure;

    BackgroundWrite(Statements statements) {
        thread = new Thread(
                () -> {
                    try {
                        statements.run();
                    } catch (SQLException | RuntimeException | Error e) {
                        failure = e;
                    }
                },
                Thread.currentThread().getName() + "-write");
    }

    void start() {
        thread.start();
    }

    boolean isCurrentThread() {
        return Thread.currentThread().equals(thread);
    }

    /** Waits for the statements. As with any JDBC call, only an abort of the connection ends that wait early. */
    void join() {
        Threads.joinUninterruptibly(thread);
    }

    void throwIfFailed() throws SQLException {
        if (failure instanceof SQLException refused) {
            throw refused;
        }
        if (failure != null) {
            throw CisternException.of(failure);
        }
    }
}
