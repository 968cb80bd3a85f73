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
 * Re-enables servlets that Jetty has disabled by mistake.
 *
 * <p>Pax Web restarts the root context whenever a web bundle stops. A request that is in flight at that moment finds
 * its servlet uninitialised, and Jetty responds with 404 for that servlet from then on. The thread {@code
 * cistern-servlets} polls for such servlets twice a second.
 */
final class ServletRevival implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ServletRevival.class);

    /** Jetty's message for that failure, which has no code. A servlet that has disabled itself is left alone. */
    private static final String DISABLED_BY_RESTART_MESSAGE = "Servlet Not Initialized";

    private final PeriodicTask poller;

    /** Starts polling all servlets that share the given servlet's context. */
    ServletRevival(Servlet servlet) {
        poller = new PeriodicTask("cistern-servlets", Duration.ofMillis(500), () -> {
            try {
                reviveServlets(servlet.getServletConfig());
            } catch (Exception e) {
                LOG.debug("The servlets could not be checked this time", e);
            }
        });
    }

    @Override
    public void close() {
        poller.close();
    }

    private static void reviveServlets(ServletConfig servlet) throws Exception {
        ContextHandler context =
                ContextHandler.getContextHandler(servlet.getServletContext().getContext("/"));
        if (context == null || !context.isStarted()) {
            return;
        }
        for (ServletHolder holder :
                context.getChildHandlerByClass(ServletHandler.class).getServlets()) {
            UnavailableException reason = holder.getUnavailableException();
            if (reason != null && DISABLED_BY_RESTART_MESSAGE.equals(reason.getMessage())) {
                // doStop clears the failure but leaves the holder running, so the next request starts the servlet.
                holder.doStop();
                LOG.info("Revived the servlet {}, which a restart of its context had disabled", holder.getName());
            }
        }
    }
}
