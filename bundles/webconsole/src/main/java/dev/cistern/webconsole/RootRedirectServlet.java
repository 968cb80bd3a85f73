package dev.cistern.webconsole;

import java.io.IOException;
import javax.servlet.ServletException;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.http.HttpService;
import org.osgi.service.http.NamespaceException;

/** Redirects the server's root to the console. It also returns 404 for every path that no other servlet serves. */
@Component
public final class RootRedirectServlet extends HttpServlet {
    private final HttpService server;

    @Activate
    public RootRedirectServlet(@Reference HttpService server) throws ServletException, NamespaceException {
        this.server = server;
        server.registerServlet("/", this, null, null);
    }

    @Deactivate
    void deactivate() {
        server.unregister("/");
    }

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
        if (request.getRequestURI().equals("/")) {
            response.setStatus(HttpServletResponse.SC_FOUND);
            response.setHeader("Location", "system/console/cistern");
        } else {
            response.sendError(HttpServletResponse.SC_NOT_FOUND);
        }
    }
}
