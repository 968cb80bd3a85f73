package dev.cistern.api.sink;

import dev.cistern.api.settings.Settings;

/**
 * The connection details of a sink's target, parsed from the sink's settings.
 *
 * @param sinkName the sink's name
 * @param user empty if not set
 * @param password empty if not set
 * @param topicPrefix the prefix of the sink's topic names
 */
public record SinkTarget(
        String sinkName, String url, String user, String password, String topicPrefix, Settings settings) {
    /** Omits the URL and the credentials, which may be secret. */
    @Override
    public String toString() {
        return "SinkTarget[" + sinkName + "]";
    }
}
