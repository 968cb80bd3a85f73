package dev.cistern.http;

import static dev.cistern.http.Access.ADMIN;
import static dev.cistern.http.Access.VIEWER;
import static dev.cistern.http.Route.Content.json;
import static dev.cistern.http.Route.Content.jsonArray;
import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.admin.PluginStatus;
import dev.cistern.api.admin.SinkAdministration;
import dev.cistern.api.admin.SinkStatus;
import dev.cistern.http.Route.Content;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** The routes that manage sinks. */
record SinkRoutes(SinkAdministration sinks) {
    private static final String SINK_PATH = Routes.API + "/sinks/{id}";
    private static final Content SETTINGS = json(Map.class);
    private static final Content STATUS = json(SinkStatus.class);

    List<Route> all() {
        return List.of(
                Route.of(
                                "GET " + Routes.API + "/sink-kinds",
                                VIEWER,
                                "Lists the installed and the available kinds of sink")
                        .returns(jsonArray(PluginStatus.class), exchange -> sinks.kinds()),
                Route.of("GET " + Routes.API + "/sinks", VIEWER, "Lists the sinks")
                        .returns(jsonArray(SinkStatus.class), exchange -> sinks.list()),
                Route.of("GET " + SINK_PATH, VIEWER, "Returns a sink's status and settings")
                        .respondsWith(STATUS, thenSendStatus(exchange -> {})),
                Route.of(
                                "PUT " + SINK_PATH,
                                ADMIN,
                                "Creates a sink (201) or replaces all of its settings (200). " + Routes.PUT_CONDITIONS)
                        .respondsWith(STATUS, this::put)
                        .withBody(SETTINGS),
                Route.of("PATCH " + SINK_PATH, ADMIN, Routes.PATCH_SUMMARY)
                        .respondsWith(
                                STATUS,
                                thenSendStatus(exchange ->
                                        sinks.update(exchange.id(), exchange.flatBody(), exchange.expectedVersion())))
                        .withBody(SETTINGS),
                Route.of("DELETE " + SINK_PATH, ADMIN, "Deletes a sink; delivered data stays in the target")
                        .respondsWith(json(Routes.Deleted.class), exchange -> {
                            sinks.delete(exchange.id());
                            exchange.send(200, new Routes.Deleted(List.of()));
                        }),
                Route.of("POST " + SINK_PATH + "/start", ADMIN, "Starts a sink")
                        .respondsWith(STATUS, thenSendStatus(exchange -> sinks.start(exchange.id()))),
                Route.of("POST " + SINK_PATH + "/stop", ADMIN, "Stops a sink")
                        .respondsWith(STATUS, thenSendStatus(exchange -> sinks.stop(exchange.id()))),
                Route.of("POST " + SINK_PATH + "/seek", ADMIN, "Moves a sink to an offset or a time")
                        .respondsWith(
                                STATUS,
                                thenSendStatus(exchange ->
                                        sinks.seek(exchange.id(), requireNonNullElse(exchange.parameter("to"), ""))))
                        .withParameter("to", Routes.SEEK_TARGET));
    }

    /** Returns a handler that runs the action and then responds with the sink's status. */
    private Route.Handler thenSendStatus(Route.Handler action) {
        return exchange -> {
            action.handle(exchange);
            sendStatus(exchange, 200);
        };
    }

    private void put(Exchange exchange) throws IOException {
        boolean created = "*".equals(exchange.request().getHeader("If-None-Match"));
        if (created) {
            sinks.create(exchange.id(), exchange.flatBody());
        } else {
            created = sinks.createOrReplace(exchange.id(), exchange.flatBody(), exchange.expectedVersion());
        }
        sendStatus(exchange, created ? 201 : 200);
    }

    private void sendStatus(Exchange exchange, int code) throws IOException {
        SinkStatus status = sinks.status(exchange.id());
        exchange.send(code, status, status.settingsVersion());
    }
}
