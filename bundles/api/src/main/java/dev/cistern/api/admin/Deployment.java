package dev.cistern.api.admin;

import java.io.InputStream;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/**
 * Installs and removes the Karaf features of Cistern, its readers and its sinks, and no other features. Any thread may
 * call it. Authorisation is the caller's job.
 */
@ProviderType
public interface Deployment {
    /** Lists the readers that the feature repositories offer, whether or not they are installed. */
    List<PluginStatus> readers();

    /** Lists the kinds of sink that the feature repositories offer, whether or not they are installed. */
    List<PluginStatus> sinks();

    /** Installs a feature, or starts its bundles if it is already installed. */
    void install(String feature);

    /** Stops the bundle of a reader or a kind of sink. The stores or sinks that need it become {@code WAITING}. */
    void stop(String feature);

    /** Uninstalls a reader or a kind of sink. The stores or sinks that need it become {@code WAITING}. */
    void uninstall(String feature);

    /** Installs the features of a {@code .kar} archive, which stays installed across restarts. */
    void deploy(String fileName, InputStream kar);
}
