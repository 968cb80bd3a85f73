package dev.cistern.webconsole;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.apache.felix.webconsole.WebConsoleSecurityProvider;
import org.apache.felix.webconsole.WebConsoleSecurityProvider2;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/**
 * Protects Karaf's web console against cross-site request forgery. Karaf's own pages can install bundles and have no
 * such protection, so a request from another site is allowed only if it is a GET without a query.
 *
 * <p>The check wraps Karaf's login rather than being a servlet filter. A filter would be missing for a moment at
 * startup, whereas {@code custom.properties} makes the console wait for this security provider.
 */
@Component(service = {})
public final class SameSiteLogin implements WebConsoleSecurityProvider2 {
    private final WebConsoleSecurityProvider2 karaf;
    private final ServiceRegistration<?> rankedRegistration;
    private final ServiceRegistration<?> requiredRegistration;

    @Activate
    public SameSiteLogin(
            BundleContext bundle,
            @Reference(target = "(service.pid=org.apache.karaf.webconsole)") WebConsoleSecurityProvider2 karaf) {
        this.karaf = karaf;
        // The console opens as soon as the required provider appears, and only then starts to use it. Registering a
        // higher-ranked provider first leaves no moment in which the console is open without this check.
        rankedRegistration = register(bundle, Map.of(Constants.SERVICE_RANKING, 1));
        requiredRegistration = register(bundle, Map.of("webconsole.security.provider.id", "cistern"));
    }

    @Deactivate
    void deactivate() {
        requiredRegistration.unregister();
        rankedRegistration.unregister();
    }

    @Override
    public boolean authenticate(HttpServletRequest request, HttpServletResponse response) {
        if (!isForged(request)) {
            return karaf.authenticate(request, response);
        }
        try {
            response.sendError(
                    HttpServletResponse.SC_FORBIDDEN,
                    "A page of another site may not use the console. Open it directly.");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return false;
    }

    @Override
    public @Nullable Object authenticate(String user, String password) {
        return karaf.authenticate(user, password);
    }

    @Override
    public boolean authorize(Object user, String role) {
        return karaf.authorize(user, role);
    }

    private ServiceRegistration<?> register(BundleContext bundle, Map<String, Object> properties) {
        return bundle.registerService(WebConsoleSecurityProvider.class, this, FrameworkUtil.asDictionary(properties));
    }

    private static boolean isForged(HttpServletRequest request) {
        String site = request.getHeader("Sec-Fetch-Site");
        String source = Optional.ofNullable(request.getHeader("Origin")).orElse(request.getHeader("Referer"));
        boolean crossSite = site != null
                ? !site.equals("same-origin") && !site.equals("none")
                : source != null
                        && !source.matches(
                                "https?://" + Pattern.quote(String.valueOf(request.getHeader("Host"))) + "(/.*)?");
        boolean plainLink = request.getMethod().equals("GET") && request.getQueryString() == null;
        return crossSite && !plainLink;
    }
}
