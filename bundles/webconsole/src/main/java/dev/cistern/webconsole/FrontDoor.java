package dev.cistern.webconsole;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.servlet.FilterChain;
import javax.servlet.ServletException;
import javax.servlet.ServletRequest;
import javax.servlet.ServletResponse;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.http.whiteboard.Preprocessor;

/**
 * Leads from the server's root to the page, and keeps other sites' pages from using a browser's login to the console.
 * Karaf's own pages there install bundles and run commands, and check nothing themselves. So another site may only link to a
 * page, without a query. It is one class because Pax Web runs only one preprocessor.
 */
@Component
public final class FrontDoor implements Preprocessor {
    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        HttpServletRequest http = (HttpServletRequest) request;
        HttpServletResponse answer = (HttpServletResponse) response;
        if (isForged(http)) {
            answer.sendError(
                    HttpServletResponse.SC_FORBIDDEN,
                    "A page of another site may not use the console. Open it directly.");
        } else if (http.getRequestURI().equals("/")) {
            answer.setStatus(HttpServletResponse.SC_FOUND);
            answer.setHeader("Location", "system/console/cistern");
        } else {
            chain.doFilter(request, response);
        }
    }

    private static boolean isForged(HttpServletRequest request) {
        String site = request.getHeader("Sec-Fetch-Site");
        String from = Optional.ofNullable(request.getHeader("Origin")).orElse(request.getHeader("Referer"));
        boolean foreign = site != null
                ? !site.equals("same-origin") && !site.equals("none")
                : from != null
                        && !from.matches(
                                "https?://" + Pattern.quote(String.valueOf(request.getHeader("Host"))) + "(/.*)?");
        boolean link = request.getMethod().equals("GET") && request.getQueryString() == null;
        return foreign
                && !link
                && (request.getServletPath() + requireNonNullElse(request.getPathInfo(), ""))
                        .startsWith("/system/console");
    }
}
