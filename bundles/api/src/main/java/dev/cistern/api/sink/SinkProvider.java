package dev.cistern.api.sink;

import dev.cistern.api.CisternException;
import dev.cistern.api.settings.Setting;
import java.util.List;
import java.util.Set;
import org.osgi.annotation.versioning.ConsumerType;

/** The whiteboard service of a kind of sink. Its feature declares {@code cistern.sink;schemes="a,b"}. */
@ConsumerType
public interface SinkProvider {
    String name();

    String description();

    String exampleUrl();

    /** The first words of the URLs that it takes. */
    Set<String> schemes();

    /** Its own keys, beside those that every sink has. */
    List<Setting<?>> settings();

    /**
     * Refuses settings that cannot work, without reaching the target.
     *
     * @throws CisternException of kind {@code INVALID}
     */
    void validate(SinkTarget target);

    /** A writer for one connection. It has not connected yet. */
    SinkWriter create(SinkTarget target, SinkContext delivery);
}
