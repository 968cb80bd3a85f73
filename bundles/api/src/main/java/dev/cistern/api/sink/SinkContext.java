package dev.cistern.api.sink;

import dev.cistern.api.format.MessageRenderer;
import dev.cistern.api.model.TableId;
import java.net.InetSocketAddress;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/** What a writer is given. */
@ProviderType
public interface SinkContext {
    /** The id of the log that the records come from. */
    String logId();

    /** The server that the store reads, with the given port if its URL has none. Empty if it reads none now. */
    Optional<InetSocketAddress> sourceAddress(int defaultPort);

    /** The name that the store's reader has given its server, whatever the url; empty if it has given none. */
    Optional<String> sourceIdentity();

    /** Whether the store's filter would capture a table. */
    boolean captures(TableId table);

    /** Renders in the sink's {@code format}. */
    MessageRenderer newMessages();

    /** Shows a warning in the sink's status, in place of an earlier one on this topic; null ends it. */
    void warn(String topic, @Nullable String text);
}
