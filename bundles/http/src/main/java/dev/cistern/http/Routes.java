package dev.cistern.http;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.admin.Administration;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The table of routes, and the handlers that are one call to the administration service. */
final class Routes {
    private static final String STORE = "/api/v1/stores/{name}";
    private static final String CONSUMER = STORE + "/consumers/{id}";

    private final Administration admin;

    private Routes(Administration admin) {
        this.admin = admin;
    }

    static List<Route> all(Administration admin, RecordRoute records) {
        Routes on = new Routes(admin);
        return List.of(
                new Route("GET", "/health", Access.ANYONE, call -> call.send(200, Map.of("status", "UP"))),
                new Route("GET", "/api/v1/stores", Access.VIEWER, call -> call.send(200, admin.stores())),
                new Route("GET", STORE, Access.VIEWER, call -> on.sendStatus(call, 200)),
                new Route("PUT", STORE, Access.ADMIN, on::putStore),
                new Route("PATCH", STORE, Access.ADMIN, on::patchStore),
                new Route("DELETE", STORE, Access.ADMIN, on::deleteStore, "purge"),
                new Route("POST", STORE + "/start", Access.ADMIN, on::start),
                new Route("POST", STORE + "/stop", Access.ADMIN, on::stop),
                new Route("POST", STORE + "/reposition", Access.ADMIN, on::reposition, "to"),
                new Route("GET", STORE + "/records", Access.CONSUMER, RecordRoute.PARAMETERS, records),
                new Route("GET", STORE + "/consumers", Access.VIEWER_OR_CONSUMER, on::listConsumers),
                new Route("GET", CONSUMER, Access.VIEWER_OR_CONSUMER, on::getConsumer),
                new Route("PUT", CONSUMER, Access.CONSUMER, on::putConsumer, "logId"),
                new Route("DELETE", CONSUMER, Access.CONSUMER, on::deleteConsumer));
    }

    private void putStore(Exchange call) throws IOException {
        sendStatus(call, admin.put(call.store(), call.flatBody()) ? 201 : 200);
    }

    private void patchStore(Exchange call) throws IOException {
        admin.update(call.store(), call.flatBody());
        sendStatus(call, 200);
    }

    private void deleteStore(Exchange call) throws IOException {
        call.send(200, Map.of("warnings", admin.delete(call.store(), call.flag("purge"))));
    }

    private void start(Exchange call) throws IOException {
        admin.start(call.store());
        sendStatus(call, 200);
    }

    private void stop(Exchange call) throws IOException {
        admin.stop(call.store());
        sendStatus(call, 200);
    }

    private void reposition(Exchange call) throws IOException {
        admin.reposition(call.store(), requireNonNullElse(call.parameter("to"), ""));
        sendStatus(call, 200);
    }

    private void listConsumers(Exchange call) throws IOException {
        call.send(
                200,
                admin.consumers(call.store()).entrySet().stream()
                        .map(consumer -> new TreeMap<>(Map.of("id", consumer.getKey(), "offset", consumer.getValue())))
                        .toList());
    }

    private void getConsumer(Exchange call) throws IOException {
        sendOffset(call, admin.consumerOffset(call.store(), call.id()));
    }

    private void putConsumer(Exchange call) throws IOException {
        long offset = Exchange.wholeNumber("The body's offset", call.flatBody().getOrDefault("offset", ""));
        admin.putConsumer(call.store(), call.id(), offset, call.logId());
        sendOffset(call, offset);
    }

    private void deleteConsumer(Exchange call) {
        admin.deleteConsumer(call.store(), call.id());
        call.response().setStatus(204);
    }

    private void sendOffset(Exchange call, long offset) throws IOException {
        call.response()
                .setHeader(Exchange.LOG_ID_HEADER, admin.status(call.store()).logId());
        call.send(200, Map.of("offset", offset));
    }

    private void sendStatus(Exchange call, int status) throws IOException {
        call.send(status, admin.status(call.store()));
    }
}
