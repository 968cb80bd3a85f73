package dev.cistern.http;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.admin.Administration;
import dev.cistern.api.admin.Deployment;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import javax.servlet.Servlet;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The API's entry point. It finds a request's route, authenticates and authorises the caller, and turns failures into
 * problem documents. Container threads call it concurrently.
 */
@Component(service = Servlet.class, property = "cistern.face=api")
public final class ApiServlet extends HttpServlet {
    private static final Logger LOG = LoggerFactory.getLogger(ApiServlet.class);

    private final RecordRoute records;
    private final List<Route> routes;

    @Reference(cardinality = ReferenceCardinality.OPTIONAL, policy = ReferencePolicy.DYNAMIC)
    private volatile @Nullable Deployment deployment;

    @Activate
    public ApiServlet(@Reference Administration administration) {
        records = new RecordRoute(administration);
        routes = Routes.all(administration, this::deployment, records);
    }

    @Deactivate
    void deactivate() {
        records.close();
    }

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
        response.setHeader("Cache-Control", "no-store");
        response.setHeader("X-Content-Type-Options", "nosniff");
        try {
            dispatch(request, response);
        } catch (RuntimeException e) {
            HttpProblem problem = HttpProblem.of(e);
            if (problem.status() == HttpServletResponse.SC_INTERNAL_SERVER_ERROR) {
                LOG.warn("A request failed", e);
            }
            if (!response.isCommitted()) {
                problem.send(response);
            }
        }
    }

    private void dispatch(HttpServletRequest request, HttpServletResponse response) throws IOException {
        String path = request.getServletPath() + requireNonNullElse(request.getPathInfo(), "");
        List<Route> pathMatches =
                routes.stream().filter(route -> route.match(path).isPresent()).toList();
        Optional<Route> found = pathMatches.stream()
                .filter(route -> route.method().equals(request.getMethod()))
                .findAny();
        boolean anonymous = found.isPresent() && found.get().access() == Access.ANYONE;
        Set<String> roles = anonymous ? Set.of() : BasicAuthentication.rolesOf(request);
        if (pathMatches.isEmpty()) {
            throw new HttpProblem(404, "There is no route at " + path + ". Stores are under /api/v1/stores.");
        }
        if (found.isEmpty()) {
            String allowed = pathMatches.stream().map(Route::method).collect(Collectors.joining(", "));
            response.setHeader("Allow", allowed);
            throw new HttpProblem(405, "This path does not support " + request.getMethod() + ". Use " + allowed + ".");
        }
        Route route = found.get();
        Exchange exchange = new Exchange(request, response, route.match(path).orElseThrow(), roles);
        route.access().check(roles, exchange.store());
        if (!route.method().equals("GET")) {
            rejectCrossSiteRequest(request);
        }
        exchange.checkParameters(route.parameters().keySet());
        route.handler().handle(exchange);
    }

    private Deployment deployment() {
        return Optional.ofNullable(deployment)
                .orElseThrow(() -> new HttpProblem(
                        503, "Karaf's features service is not running. Try again once it has started."));
    }

    /**
     * Prevents cross-site request forgery. A browser adds remembered credentials even to a request that another site's
     * page sends.
     */
    private static void rejectCrossSiteRequest(HttpServletRequest request) {
        String origin = request.getHeader("Origin");
        String site = request.getHeader("Sec-Fetch-Site");
        // Sec-Fetch-Site is preferred, because it stays correct behind a proxy that rewrites Host.
        boolean crossSite = site != null
                ? !site.equals("same-origin") && !site.equals("none")
                : origin != null && !origin.endsWith("://" + request.getHeader("Host"));
        if (crossSite) {
            throw new HttpProblem(403, "A page of another site may not change anything. Call the API directly.");
        }
    }
}
