package dev.cistern.api.admin;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/** Manages sinks, in the way that {@link Administration} manages stores. */
@ProviderType
public interface SinkAdministration {
    /** A sink is the consumer of its store whose id is this and its name. */
    String CONSUMER_PREFIX = "sink:";

    /** The kinds of sink that are installed or could be. */
    List<PluginStatus> kinds();

    List<SinkStatus> all();

    SinkStatus status(String sink);

    /** Makes a sink and starts it; refuses if one has this name. */
    void create(String sink, Map<String, String> settings);

    /**
     * Makes a sink, or replaces all of its settings. An omitted password is kept.
     *
     * @param version the {@link SinkStatus#settingsVersion()} that the change is based on; null to skip that check
     * @return true if the sink is new
     * @throws StaleSettingsException if the settings have another version
     */
    boolean put(String sink, Map<String, String> settings, @Nullable String version);

    /** Changes some settings. An empty value returns a key to its default. The version is as for {@link #put}. */
    void update(String sink, Map<String, String> changes, @Nullable String version);

    /** Starts a stopped sink, or lets a failed one try again. */
    void start(String sink);

    /** Stops a sink, also across restarts. Retention still waits for it. */
    void stop(String sink);

    /** Moves a sink to an offset, {@code earliest}, {@code latest} or an ISO 8601 time. Returns the offset. */
    long seek(String sink, String place);

    /** Forgets a sink. What it has delivered stays in the target, and so does its position. */
    void delete(String sink);
}
