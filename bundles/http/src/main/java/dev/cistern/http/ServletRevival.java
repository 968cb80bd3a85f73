package dev.cistern.http;

import dev.cistern.common.threads.PeriodicTask;
import java.time.Duration;
import javax.servlet.Servlet;
import javax.servlet.ServletConfig;
import javax.servlet.UnavailableException;
import org.eclipse.jetty.server.handler.ContextHandler;
import org.eclipse.jetty.servlet.ServletHandler;
import org.eclipse.jetty.servlet.ServletHolder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings back servlets that Jetty has disabled by mistake. Pax Web restarts the root context whenever a web bundle stops. A
 * request that is under way then finds its servlet gone, and Jetty answers 404 for that servlet from then on.
 */
final class ServletRevival implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ServletRevival.class);

    /** What Jetty says in that case. A servlet that has disabled itself is left alone. */
    private static final String MISTAKE = "Servlet Not Initialized";

    private final PeriodicTask watch;

    /** Watches all servlets in the context of this one. */
    ServletRevival(Servlet member) {
        watch = new PeriodicTask("cistern-servlets", Duration.ofMillis(500), () -> {
            try {
                reviveAround(member.getServletConfig());
            } catch (Exception e) {
                LOG.debug("The servlets could not be checked this time", e);
            }
        });
    }

    @Override
    public void close() {
        watch.close();
    }

    private static void reviveAround(ServletConfig member) throws Exception {
        ContextHandler context =
                ContextHandler.getContextHandler(member.getServletContext().getContext("/"));
        if (context == null || !context.isStarted()) {
            return;
        }
        for (ServletHolder holder :
                context.getChildHandlerByClass(ServletHandler.class).getServlets()) {
            UnavailableException reason = holder.getUnavailableException();
            if (reason != null && MISTAKE.equals(reason.getMessage())) {
                // This forgets the failure and leaves the holder running, so the next request starts the servlet.
                holder.doStop();
                LOG.info("Revived the servlet {}, which a restart of its context had disabled", holder.getName());
            }
        }
    }
}
