package dev.cistern.http;

import static dev.cistern.http.Access.ADMIN;
import static dev.cistern.http.Access.VIEWER;
import static dev.cistern.http.Route.Content.json;
import static dev.cistern.http.Route.Content.jsonArray;
import static dev.cistern.http.Route.route;

import dev.cistern.api.admin.PluginStatus;
import dev.cistern.api.admin.SinkAdministration;
import dev.cistern.api.admin.SinkStatus;
import dev.cistern.http.Route.Content;
import dev.cistern.http.Route.Reply;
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
                route(
                                "GET " + Routes.API + "/sink-kinds",
                                VIEWER,
                                "Lists the installed and the available kinds of sink")
                        .returns(jsonArray(PluginStatus.class), exchange -> sinks.kinds()),
                route("GET " + Routes.API + "/sinks", VIEWER, "Lists the sinks")
                        .returns(jsonArray(SinkStatus.class), exchange -> sinks.list()),
                route("GET " + SINK_PATH, VIEWER, "Returns a sink's status and settings")
                        .respondsWith(STATUS, exchange -> sendStatus(exchange, 200)),
                route(
                                "PUT " + SINK_PATH,
                                ADMIN,
                                "Creates a sink (201) or replaces all of its settings (200). " + Routes.PUT_CONDITIONS)
                        .respondsWith(STATUS, this::put)
                        .withBody(SETTINGS),
                route("PATCH " + SINK_PATH, ADMIN, Routes.PATCH_SUMMARY)
                        .runs(
                                exchange ->
                                        sinks.update(exchange.id(), exchange.flatBody(), exchange.expectedVersion()),
                                statusReply())
                        .withBody(SETTINGS),
                route("DELETE " + SINK_PATH, ADMIN, "Deletes a sink; delivered data stays in the target")
                        .respondsWith(json(Routes.Deleted.class), exchange -> {
                            sinks.delete(exchange.id());
                            exchange.send(200, new Routes.Deleted(List.of()));
                        }),
                route("POST " + SINK_PATH + "/start", ADMIN, "Starts a sink")
                        .runs(exchange -> sinks.start(exchange.id()), statusReply()),
                route("POST " + SINK_PATH + "/stop", ADMIN, "Stops a sink")
                        .runs(exchange -> sinks.stop(exchange.id()), statusReply()),
                route("POST " + SINK_PATH + "/seek", ADMIN, "Moves a sink to an offset or a time")
                        .runs(exchange -> sinks.seek(exchange.id(), exchange.parameterOrEmpty("to")), statusReply())
                        .withParameter("to", Routes.SEEK_TARGET));
    }

    private Reply statusReply() {
        return new Reply(STATUS, exchange -> sendStatus(exchange, 200));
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
