package dev.cistern.api.sink;

import dev.cistern.api.settings.Settings;

/**
 * The connection details of a sink's target, parsed from the sink's settings.
 *
 * @param sink the sink's name
 * @param user empty if not set
 * @param password empty if not set
 * @param prefix the prefix of the sink's topic names
 */
public record SinkTarget(String sink, String url, String user, String password, String prefix, Settings settings) {
    /** Omits the URL and the credentials, which may be secret. */
    @Override
    public String toString() {
        return "SinkTarget[" + sink + "]";
    }
}
