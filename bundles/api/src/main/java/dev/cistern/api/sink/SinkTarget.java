package dev.cistern.api.sink;

import dev.cistern.api.settings.Settings;

/**
 * Where a sink delivers.
 *
 * @param sink the sink's name
 * @param user empty if there is none, like {@code password}
 * @param prefix what the names of its topics start with
 */
public record SinkTarget(String sink, String url, String user, String password, String prefix, Settings settings) {
    /** Shows no secret. */
    @Override
    public String toString() {
        return "Target[" + sink + "]";
    }
}
