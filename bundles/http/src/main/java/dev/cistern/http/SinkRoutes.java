package dev.cistern.http;

import static dev.cistern.http.Access.ADMIN;
import static dev.cistern.http.Access.VIEWER;
import static dev.cistern.http.Route.Content.json;
import static dev.cistern.http.Route.Content.jsonArray;
import static dev.cistern.http.Route.route;

import dev.cistern.api.admin.PluginStatus;
import dev.cistern.api.admin.SinkAdministration;
import dev.cistern.api.admin.SinkCheck;
import dev.cistern.api.admin.SinkStatus;
import dev.cistern.http.Route.Content;
import dev.cistern.http.Route.Reply;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** The routes that manage sinks. */
record SinkRoutes(SinkAdministration sinks) {
    private static final String SINK_PATH = Routes.API + "/sinks/{id}";
    private static final Content SETTINGS = json(Map.class);
    private static final Content STATUS = json(SinkStatus.class);

    record Comparison(String include, boolean repair) {}

    List<Route> all() {
        return List.of(
                route(
                                "GET " + Routes.API + "/sink-kinds",
                                VIEWER,
                                "Lists the installed and the available kinds of sink")
                        .returns(jsonArray(PluginStatus.class), exchange -> sinks.kinds()),
                route("GET " + Routes.API + "/sinks", VIEWER, "Lists the sinks")
                        .returns(
                                jsonArray(SinkStatus.class),
                                exchange -> sinks.list().stream()
                                        .map(sink -> visibleTo(exchange, sink))
                                        .toList()),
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
                route(
                                "POST " + SINK_PATH + "/check",
                                ADMIN,
                                "Checks a sink's target; the body gives the settings of a new sink, or overrides those of an existing one")
                        .returns(
                                json(SinkCheck.class),
                                exchange -> sinks.check(exchange.id(), exchange.optionalFlatBody()))
                        .withBody(SETTINGS),
                route("POST " + SINK_PATH + "/start", ADMIN, "Starts a sink")
                        .runs(exchange -> sinks.start(exchange.id()), statusReply()),
                route("POST " + SINK_PATH + "/stop", ADMIN, "Stops a sink")
                        .runs(exchange -> sinks.stop(exchange.id()), statusReply()),
                route("POST " + SINK_PATH + "/seek", ADMIN, "Moves a sink to an offset or a time")
                        .runs(exchange -> sinks.seek(exchange.id(), exchange.parameterOrEmpty("to")), statusReply())
                        .withParameter("to", Routes.SEEK_TARGET),
                route(
                                "POST " + SINK_PATH + "/comparisons",
                                ADMIN,
                                "Compares the tables of a live copy that match include with their source")
                        .runs(this::compare, statusReply())
                        .withBody(json(Comparison.class)),
                route("DELETE " + SINK_PATH + "/comparisons", ADMIN, "Cancels the running comparison")
                        .runs(exchange -> sinks.cancelComparison(exchange.id()), statusReply()));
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

    private void compare(Exchange exchange) throws IOException {
        Map<String, String> body = exchange.optionalFlatBody();
        for (String key : body.keySet()) {
            if (!key.equals("include") && !key.equals("repair")) {
                throw new HttpProblem(400, "A comparison has no key " + key + ". It takes include and repair.");
            }
        }
        String repair = body.getOrDefault("repair", "false");
        if (!repair.equals("true") && !repair.equals("false")) {
            throw new HttpProblem(400, "The value of repair is not a boolean. Give true or false.");
        }
        sinks.compare(exchange.id(), body.getOrDefault("include", ""), repair.equals("true"));
    }

    /** A comparison's examples hold the keys of rows, which a viewer may not read. */
    private static SinkStatus visibleTo(Exchange exchange, SinkStatus sink) {
        List<String> readers = Access.CONSUMER.acceptedRoles(String.valueOf(sink.store()));
        return Collections.disjoint(exchange.roles(), readers) ? sink.withoutExamples() : sink;
    }

    private void sendStatus(Exchange exchange, int code) throws IOException {
        SinkStatus status = visibleTo(exchange, sinks.status(exchange.id()));
        exchange.send(code, status, status.settingsVersion());
    }
}
