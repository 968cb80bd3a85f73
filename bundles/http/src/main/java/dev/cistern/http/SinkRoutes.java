package dev.cistern.http;

import static dev.cistern.http.Access.ADMIN;
import static dev.cistern.http.Access.VIEWER;
import static dev.cistern.http.Route.Content.many;
import static dev.cistern.http.Route.Content.one;
import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.admin.PluginStatus;
import dev.cistern.api.admin.SinkAdministration;
import dev.cistern.api.admin.SinkStatus;
import dev.cistern.http.Route.Content;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** The routes of sinks. */
record SinkRoutes(SinkAdministration sinks) {
    private static final String SINK = Routes.API + "/sinks/{id}";
    private static final Content SETTINGS = one(Map.class);
    private static final Content STATUS = one(SinkStatus.class);

    List<Route> all() {
        return List.of(
                Route.of(
                        "GET " + Routes.API + "/sink-kinds",
                        VIEWER,
                        "The kinds of sink that are installed or could be",
                        many(PluginStatus.class),
                        call -> call.send(200, sinks.kinds())),
                Route.of(
                        "GET " + Routes.API + "/sinks",
                        VIEWER,
                        "All sinks",
                        many(SinkStatus.class),
                        call -> call.send(200, sinks.all())),
                Route.of("GET " + SINK, VIEWER, "One sink", STATUS, status(call -> {})),
                Route.of(
                                "PUT " + SINK,
                                ADMIN,
                                "Creates a sink (201) or replaces its settings; with If-None-Match: * it only creates",
                                STATUS,
                                this::put)
                        .taking(SETTINGS),
                Route.of(
                                "PATCH " + SINK,
                                ADMIN,
                                "Changes some settings; with If-Match, as PUT too, only while they have that ETag",
                                STATUS,
                                status(call -> sinks.update(call.id(), call.flatBody(), call.expectedVersion())))
                        .taking(SETTINGS),
                Route.of(
                        "DELETE " + SINK,
                        ADMIN,
                        "Forgets a sink; what it has delivered stays",
                        one(Routes.Deleted.class),
                        call -> {
                            sinks.delete(call.id());
                            call.send(200, new Routes.Deleted(List.of()));
                        }),
                Route.of(
                        "POST " + SINK + "/start",
                        ADMIN,
                        "Starts a sink",
                        STATUS,
                        status(call -> sinks.start(call.id()))),
                Route.of(
                        "POST " + SINK + "/stop", ADMIN, "Stops a sink", STATUS, status(call -> sinks.stop(call.id()))),
                Route.of(
                                "POST " + SINK + "/seek",
                                ADMIN,
                                "Moves a sink",
                                STATUS,
                                status(call -> sinks.seek(call.id(), requireNonNullElse(call.parameter("to"), ""))))
                        .with("to", "An offset, earliest, latest, or a time with its zone"));
    }

    /** Does something to a sink, and answers with how it then stands. */
    private Route.Handler status(Route.Handler action) {
        return call -> {
            action.handle(call);
            sendStatus(call, 200);
        };
    }

    private void put(Exchange call) throws IOException {
        boolean created = "*".equals(call.request().getHeader("If-None-Match"));
        if (created) {
            sinks.create(call.id(), call.flatBody());
        } else {
            created = sinks.put(call.id(), call.flatBody(), call.expectedVersion());
        }
        sendStatus(call, created ? 201 : 200);
    }

    private void sendStatus(Exchange call, int code) throws IOException {
        SinkStatus status = sinks.status(call.id());
        call.send(code, status, status.settingsVersion());
    }
}
