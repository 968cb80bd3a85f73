package dev.cistern.login;

import static javax.security.auth.login.AppConfigurationEntry.LoginModuleControlFlag.REQUIRED;

import java.util.Map;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.karaf.jaas.boot.ProxyLoginModule;
import org.apache.karaf.jaas.config.JaasRealm;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;

/** Registers the JAAS realm {@code cistern}. The bundle starts before Declarative Services, so it uses an activator. */
public final class RealmActivator implements JaasRealm, BundleActivator {
    private long bundleId;

    @Override
    public void start(BundleContext context) {
        bundleId = context.getBundle().getBundleId();
        context.registerService(JaasRealm.class, this, null);
    }

    /** Does nothing, because the framework unregisters the service. */
    @Override
    public void stop(BundleContext context) {}

    @Override
    public String getName() {
        return "cistern";
    }

    @Override
    public int getRank() {
        return 0;
    }

    @Override
    public AppConfigurationEntry[] getEntries() {
        Map<String, String> options = Map.of(
                ProxyLoginModule.PROPERTY_MODULE, ThrottledLoginModule.class.getName(),
                ProxyLoginModule.PROPERTY_BUNDLE, String.valueOf(bundleId));
        AppConfigurationEntry entry = new AppConfigurationEntry(ProxyLoginModule.class.getName(), REQUIRED, options);
        return new AppConfigurationEntry[] {entry};
    }
}
