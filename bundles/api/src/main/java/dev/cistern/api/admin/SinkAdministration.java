package dev.cistern.api.admin;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/** Manages sinks, under the same rules for failures, threads and authorisation as {@link Administration}. */
@ProviderType
public interface SinkAdministration {
    /** Each sink is a consumer of its store. Its consumer id is this prefix followed by the sink's name. */
    String CONSUMER_PREFIX = "sink:";

    /** Lists the kinds of sink that are installed or available to install. */
    List<PluginStatus> kinds();

    /**
     * Tests a target's prerequisites without changing anything in the target.
     *
     * @param sink the sink's name. If it exists, its settings are the base for the given ones.
     */
    SinkCheck check(String sink, Map<String, String> settings);

    /** Returns the status of every sink. */
    List<SinkStatus> list();

    /** Returns the status of one sink. */
    SinkStatus status(String sink);

    /** Creates a sink and starts it. Fails if a sink of this name exists. */
    void create(String sink, Map<String, String> settings);

    /**
     * Creates a sink, or replaces all settings of an existing sink. An omitted password keeps its current value.
     *
     * @param version the {@link SinkStatus#settingsVersion()} that the change is based on; null to skip that check
     * @return true if the sink was created
     * @throws StaleSettingsException if the settings have changed since that version
     */
    boolean createOrReplace(String sink, Map<String, String> settings, @Nullable String version);

    /**
     * Changes only the given settings. An empty value resets a setting to its default.
     *
     * @param version as for {@link #createOrReplace}
     */
    void update(String sink, Map<String, String> changes, @Nullable String version);

    /** Starts a stopped sink, or retries a failed sink. */
    void start(String sink);

    /** Stops a sink. The sink stays stopped across restarts, and retention by time still waits for it. */
    void stop(String sink);

    /**
     * Moves a sink, and returns its new offset.
     *
     * @param target an offset, {@code earliest}, {@code latest} or an ISO 8601 time
     */
    long seek(String sink, String target);

    /**
     * Starts to compare a copy with its source. {@link SinkStatus#comparison()} shows the progress and the result.
     *
     * @param include patterns of the tables to compare; empty for all of the sink's tables
     */
    void compare(String sink, String include, boolean repair);

    /** Cancels the running comparison. */
    void cancelComparison(String sink);

    /** Deletes a sink. The delivered records and the sink's stored position stay in the target. */
    void delete(String sink);
}
