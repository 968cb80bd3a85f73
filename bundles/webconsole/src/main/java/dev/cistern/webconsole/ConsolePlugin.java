package dev.cistern.webconsole;

import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.servlet.Servlet;
import javax.servlet.ServletException;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletRequestWrapper;
import javax.servlet.http.HttpServletResponse;
import org.apache.felix.webconsole.AbstractWebConsolePlugin;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/**
 * Serves the console page and its files. It also serves the HTTP API below the page's own path, because the browser
 * sends the console's credentials only to that path.
 */
@Component(
        service = Servlet.class,
        property = {"felix.webconsole.label=cistern", "felix.webconsole.title=Cistern"})
public final class ConsolePlugin extends AbstractWebConsolePlugin {
    private static final String LABEL = "cistern";
    private static final Pattern FILE = Pattern.compile("(?:/[a-z]+)?/[\\w-][\\w.-]*\\.(html|js|css|svg)");
    private static final Map<String, String> MEDIA_TYPES =
            Map.of("html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");
    private static final String CONTENT_SECURITY_POLICY =
            "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

    private final Servlet api;

    @Activate
    public ConsolePlugin(@Reference(target = "(cistern.face=api)") Servlet api) {
        this.api = api;
    }

    @Override
    public String getLabel() {
        return LABEL;
    }

    @Override
    public String getTitle() {
        return "Cistern";
    }

    /** Handles every request itself, so that Karaf's console does not wrap the page in its own header and menu. */
    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response)
            throws ServletException, IOException {
        String path = request.getPathInfo().substring(1 + LABEL.length());
        if (path.startsWith("/api/")) {
            api.service(withPath(path, request), response);
        } else if (path.equals("/")) {
            response.sendRedirect(request.getContextPath() + request.getServletPath() + "/" + LABEL);
        } else {
            send(path.isEmpty() ? "/index.html" : path, response);
        }
    }

    @Override
    protected void renderContent(HttpServletRequest request, HttpServletResponse response) throws IOException {
        send("/index.html", response);
    }

    private static void send(String path, HttpServletResponse response) throws IOException {
        Matcher name = FILE.matcher(path);
        try (InputStream file = name.matches() ? ConsolePlugin.class.getResourceAsStream("/web" + path) : null) {
            if (file == null) {
                response.setStatus(HttpServletResponse.SC_NOT_FOUND);
                return;
            }
            response.setContentType(MEDIA_TYPES.get(name.group(1)) + ";charset=UTF-8");
            response.setHeader("Content-Security-Policy", CONTENT_SECURITY_POLICY);
            response.setHeader("X-Content-Type-Options", "nosniff");
            response.setHeader("Cache-Control", "no-cache");
            file.transferTo(response.getOutputStream());
        }
    }

    private static HttpServletRequest withPath(String path, HttpServletRequest request) {
        return new HttpServletRequestWrapper(request) {
            @Override
            public String getServletPath() {
                return "";
            }

            @Override
            public String getPathInfo() {
                return path;
            }
        };
    }
}
