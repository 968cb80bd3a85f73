package dev.cistern.api.sink;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.settings.Setting;
import java.util.List;
import java.util.Set;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * The entry point of a kind of sink, registered as an OSGi whiteboard service. Its Karaf feature declares the
 * capability {@code cistern.sink;schemes="a,b"}. Any thread may call any method, so an implementation must be
 * thread-safe.
 */
@ConsumerType
public interface SinkProvider {
    /** Returns a short name, such as {@code kafka}. */
    String name();

    /** Returns one line that describes this kind of sink in listings. */
    String description();

    /** Returns an example of the {@code url} setting, for forms and help texts. */
    String exampleUrl();

    /** Returns the URL schemes that select this kind of sink. */
    Set<String> schemes();

    /** Returns the settings that this kind adds to those that every sink has. */
    List<Setting<?>> settings();

    /**
     * Checks the settings without connecting. The runtime calls it whenever it reads a sink's settings.
     *
     * @throws CisternException of kind {@code INVALID} if a setting is wrong
     */
    void validate(SinkTarget target);

    /**
     * Connects to a target and tests what the sink needs there, without changing anything. Report an unreachable target as
     * a failed prerequisite.
     *
     * @param logId the id of the log that the sink reads
     */
    default List<Prerequisite> check(SinkTarget target, String logId) {
        return List.of(Prerequisite.ok("Settings", "They are valid; this kind of sink tests nothing more"));
    }

    /**
     * Returns whether the target holds tables that must equal the source's, as opposed to a stream of changes. Such a sink
     * requests snapshots of the tables whose rows it cannot get otherwise.
     */
    default boolean keepsCopy() {
        return false;
    }

    /**
     * Returns whether the target stores the sink's position with each batch. If not, the runtime stores it after the batch, so
     * delivery is at least once, and {@link SinkWriter#connect()} returns no position.
     */
    default boolean storesPosition() {
        return true;
    }

    /** Describes the settings that decide where in the target a table goes. When they change, its rows are sent again. */
    default String destination(SinkTarget target) {
        return target.topicPrefix();
    }

    /** Creates the writer for one attempt, on the sink thread. The writer connects in {@link SinkWriter#connect()}. */
    SinkWriter create(SinkTarget target, SinkContext context);
}
