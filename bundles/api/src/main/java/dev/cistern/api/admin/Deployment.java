package dev.cistern.api.admin;

import java.io.InputStream;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/** Installs and removes Cistern's own features and those of readers and sinks; it touches no other. Callers check who may do what. */
@ProviderType
public interface Deployment {
    /** The readers that the feature repositories offer, whether or not they are installed. */
    List<PluginStatus> readers();

    /** The kinds of sink that the feature repositories offer, whether or not they are installed. */
    List<PluginStatus> sinks();

    /** Installs a feature, or starts its bundles if it is installed. */
    void install(String feature);

    /** Stops the bundle of a reader or a sink. Its users wait. */
    void stop(String feature);

    /** Uninstalls a reader or a kind of sink. Its users wait. */
    void remove(String feature);

    /** Installs the features of a {@code .kar}, which stays installed across restarts. */
    void deploy(String fileName, InputStream kar);
}
