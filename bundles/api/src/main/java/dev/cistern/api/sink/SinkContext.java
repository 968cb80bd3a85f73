package dev.cistern.api.sink;

import dev.cistern.api.format.MessageRenderer;
import dev.cistern.api.format.RecordRenderer;
import dev.cistern.api.model.TableId;
import java.net.InetSocketAddress;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/** The runtime's services for one {@link SinkWriter}, which calls them on the sink thread. */
@ProviderType
public interface SinkContext {
    /** Returns the id of the log that the records come from. */
    String logId();

    /**
     * Returns the address of the store's source; empty if the store currently reads from no server.
     *
     * @param defaultPort the port to use if the store's URL has none
     */
    Optional<InetSocketAddress> sourceAddress(int defaultPort);

    /** Returns the server identity that the store's reader has reported; empty if it has reported none. */
    Optional<String> sourceIdentity();

    /** Returns whether the store's filter would capture a table. */
    boolean captures(TableId table);

    /** Asks for a table's existing rows, because the target turned out to lack the table. They arrive as a snapshot. */
    void requestRows(TableId table);

    /** Returns whether the source's tables can be read again, so that {@link #requestRepair} has an effect. */
    boolean canRepair();

    /**
     * Asks for all of a table's rows, because those in the target are about to differ from the source's. They arrive as
     * a snapshot. The request is durable when the call returns, so make it before changing the target.
     */
    void requestRepair(TableId table);

    /**
     * Returns what the records after the current one do with the name that a table has just given up. It looks only a
     * short way ahead.
     */
    NameReuse nextUseOf(TableId name);

    /** Returns whether both the store and the sink include a table. */
    boolean delivers(TableId table);

    /** Creates a message renderer for the sink's {@code format} setting. */
    MessageRenderer newMessageRenderer();

    /** Creates a line renderer for the sink's {@code format} setting. */
    RecordRenderer newRenderer();

    /**
     * Shows the sink as {@code RETRYING}, while a writer repeats a request by itself.
     *
     * @param reason the cause and the remedy; null once the writer no longer retries
     */
    void reportRetry(@Nullable String reason);

    /**
     * Shows a warning in the sink's status, replacing any warning on the same topic.
     *
     * @param text the warning; null clears the topic
     */
    void warn(String topic, @Nullable String text);
}
