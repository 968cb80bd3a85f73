package dev.cistern.http;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Dictionary;
import java.util.List;
import java.util.Map;
import javax.servlet.GenericServlet;
import javax.servlet.Servlet;
import javax.servlet.ServletException;
import javax.servlet.ServletRequest;
import javax.servlet.ServletResponse;
import org.osgi.framework.FrameworkUtil;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.http.HttpService;
import org.osgi.service.http.NamespaceException;

/**
 * Registers the API servlet with the HTTP service.
 *
 * <p>Pax Web's whiteboard is avoided for two reasons. It loses a servlet that is registered just as the server starts.
 * It also restarts its servlets when Karaf's console starts, and a request during that restart disables a servlet
 * permanently.
 */
@Component
public final class ApiRegistration {
    private static final List<String> PATHS = List.of("/api", "/metrics", "/health", "/ready");

    private final HttpService server;
    private final ServletRevival revival;

    @Activate
    public ApiRegistration(@Reference HttpService server, @Reference(target = "(cistern.face=api)") Servlet api)
            throws ServletException, NamespaceException {
        this.server = server;
        List<Servlet> aliases = new ArrayList<>();
        for (String path : PATHS) {
            Servlet alias = aliasOf(api);
            Dictionary<String, String> name = FrameworkUtil.asDictionary(Map.of("servlet-name", "cistern" + path));
            server.registerServlet(path, alias, name, null);
            aliases.add(alias);
        }
        revival = new ServletRevival(aliases.get(0));
    }

    @Deactivate
    void deactivate() {
        revival.close();
        PATHS.forEach(server::unregister);
    }

    /** Wraps the servlet, because the HTTP service accepts a servlet instance under only one path. */
    private static Servlet aliasOf(Servlet api) {
        return new GenericServlet() {
            @Override
            public void service(ServletRequest request, ServletResponse response) throws ServletException, IOException {
                api.service(request, response);
            }
        };
    }
}
