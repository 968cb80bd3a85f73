package dev.cistern.http;

import static dev.cistern.http.Access.ADMIN;
import static dev.cistern.http.Access.ANYONE;
import static dev.cistern.http.Access.CONSUMER;
import static dev.cistern.http.Access.VIEWER;
import static dev.cistern.http.Access.VIEWER_OR_CONSUMER;
import static dev.cistern.http.Route.Content.many;
import static dev.cistern.http.Route.Content.one;
import static dev.cistern.http.Route.Content.other;
import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.admin.Administration;
import dev.cistern.api.admin.ConsumerStatus;
import dev.cistern.api.admin.Deployment;
import dev.cistern.api.admin.PluginStatus;
import dev.cistern.api.admin.SinkAdministration;
import dev.cistern.api.admin.SourceCheck;
import dev.cistern.api.admin.StoreStatus;
import dev.cistern.api.admin.TableCounts;
import dev.cistern.api.storage.RepairResult;
import dev.cistern.api.storage.VerificationResult;
import dev.cistern.api.transaction.OpenTransaction;
import dev.cistern.http.Route.Content;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The table of routes, and the handlers that are one call to a service. */
final class Routes {
    static final String API = "/api/v1";
    private static final String STORE = API + "/stores/{name}";
    private static final String OFFSET = STORE + "/consumers/{id}";
    private static final String FEATURE = API + "/features/{id}";
    private static final Content SETTINGS = one(Map.class);
    private static final Content STATUS = one(StoreStatus.class);

    record Health(String status) {}

    record Offset(long offset) {}

    record Selection(String include) {}

    record Deleted(List<String> warnings) {}

    private final Administration admin;
    private final Supplier<Deployment> deployment;

    private Routes(Administration admin, Supplier<Deployment> deployment) {
        this.admin = admin;
        this.deployment = deployment;
    }

    static List<Route> all(Administration admin, Supplier<Deployment> deployment, RecordRoute records) {
        Routes on = new Routes(admin, deployment);
        List<Route> all = new ArrayList<>();
        all.add(Route.of(
                "GET /health",
                ANYONE,
                "Answers once the API is ready",
                one(Health.class),
                call -> call.send(200, new Health("UP"))));
        all.add(Route.of("GET /metrics", VIEWER, "Prometheus metrics", other("text/plain"), new Metrics(admin)));
        all.add(Route.of(
                "GET " + API + "/openapi.json",
                VIEWER_OR_CONSUMER,
                "This description",
                one(Object.class),
                call -> call.send(200, OpenApi.of(all))));
        Stream.of(
                        on.readers(),
                        on.stores(),
                        on.snapshots(),
                        on.repairs(),
                        List.of(records.route("GET " + STORE + "/records")),
                        on.consumers(),
                        new SinkRoutes(admin.sinks()).all())
                .forEach(all::addAll);
        return all;
    }

    private List<Route> readers() {
        Content readers = many(PluginStatus.class);
        return List.of(
                Route.of(
                        "GET " + API + "/readers",
                        VIEWER,
                        "The readers that are installed or could be",
                        readers,
                        call -> call.send(200, admin.readers())),
                Route.of(
                        "POST " + FEATURE + "/install",
                        ADMIN,
                        "Installs or starts a reader, a kind of sink, or a part of Cistern",
                        readers,
                        deploying(Deployment::install)),
                Route.of(
                        "POST " + FEATURE + "/stop",
                        ADMIN,
                        "Stops a reader or a kind of sink",
                        readers,
                        deploying(Deployment::stop)),
                Route.of(
                        "DELETE " + FEATURE,
                        ADMIN,
                        "Uninstalls a reader or a kind of sink",
                        readers,
                        deploying(Deployment::remove)),
                Route.of("PUT " + API + "/kars/{id}", ADMIN, "Installs a .kar of this name", readers, this::deployKar)
                        .taking(other("application/octet-stream")),
                Route.of(
                                "POST " + API + "/check",
                                ADMIN,
                                "Tests whether a source is set up for some settings",
                                one(SourceCheck.class),
                                call -> call.send(200, admin.check(null, call.flatBody())))
                        .taking(SETTINGS));
    }

    private List<Route> stores() {
        return List.of(
                Route.of(
                        "GET " + API + "/stores",
                        VIEWER,
                        "All stores",
                        many(StoreStatus.class),
                        call -> call.send(200, admin.stores())),
                Route.of("GET " + STORE, VIEWER, "One store", STATUS, status(call -> {})),
                Route.of(
                                "PUT " + STORE,
                                ADMIN,
                                "Creates a store (201) or replaces its settings; with If-None-Match: * it only creates",
                                STATUS,
                                this::putStore)
                        .taking(SETTINGS),
                Route.of(
                                "PATCH " + STORE,
                                ADMIN,
                                "Changes some settings; with If-Match, as PUT too, only while they have that ETag",
                                STATUS,
                                status(call -> admin.update(call.store(), call.flatBody(), call.expectedVersion())))
                        .taking(SETTINGS),
                Route.of(
                                "DELETE " + STORE,
                                ADMIN,
                                "Ends capture for good",
                                one(Deleted.class),
                                call -> call.send(200, new Deleted(admin.delete(call.store(), call.flag("purge")))))
                        .with("purge", "true also deletes the log"),
                Route.of(
                        "POST " + STORE + "/start",
                        ADMIN,
                        "Starts capture",
                        STATUS,
                        status(call -> admin.start(call.store()))),
                Route.of(
                        "POST " + STORE + "/stop",
                        ADMIN,
                        "Stops capture",
                        STATUS,
                        status(call -> admin.stop(call.store()))),
                Route.of(
                        "GET " + STORE + "/tables",
                        VIEWER,
                        "Counts by table",
                        many(TableCounts.class),
                        call -> call.send(200, admin.tables(call.store()))),
                Route.of(
                        "GET " + STORE + "/transactions",
                        VIEWER,
                        "The transactions that capture holds open",
                        many(OpenTransaction.class),
                        call -> call.send(200, admin.transactions(call.store()))));
    }

    private List<Route> snapshots() {
        return List.of(
                Route.of(
                                "POST " + STORE + "/snapshots",
                                ADMIN,
                                "Copies the existing rows of the tables that include matches, or of all",
                                STATUS,
                                status(this::orderSnapshot))
                        .taking(one(Selection.class)),
                Route.of(
                        "DELETE " + STORE + "/snapshots",
                        ADMIN,
                        "Cancels the snapshot",
                        STATUS,
                        status(call -> admin.cancelSnapshot(call.store()))));
    }

    private List<Route> repairs() {
        return List.of(
                Route.of(
                                "POST " + STORE + "/check",
                                ADMIN,
                                "Tests the store's source, with some settings changed or none",
                                one(SourceCheck.class),
                                call -> call.send(200, admin.check(call.store(), call.flatBodyIfAny())))
                        .taking(SETTINGS),
                Route.of(
                                "POST " + STORE + "/reposition",
                                ADMIN,
                                "Moves capture past what it cannot read, and stores a gap",
                                STATUS,
                                status(call ->
                                        admin.reposition(call.store(), requireNonNullElse(call.parameter("to"), ""))))
                        .with("to", "next, or a value for start; by default the source's oldest log"),
                Route.of(
                        "POST " + STORE + "/verify",
                        ADMIN,
                        "Checks the log's checksums",
                        one(VerificationResult.class),
                        call -> call.send(200, admin.verify(call.store()))),
                Route.of(
                                "POST " + STORE + "/repair",
                                ADMIN,
                                "Keeps what is sound in a damaged log, and stores a gap in place of the rest",
                                one(RepairResult.class),
                                call -> call.send(200, admin.repair(call.store(), call.flag("restored"))))
                        .with(
                                "restored",
                                "true if the log comes from a backup: no offset that consumers may have seen is used again"));
    }

    private List<Route> consumers() {
        Content offset = one(Offset.class);
        return List.of(
                Route.of(
                        "GET " + STORE + "/consumers",
                        VIEWER_OR_CONSUMER,
                        "All consumers, with their lag",
                        many(ConsumerStatus.class),
                        call -> call.send(200, admin.consumers(call.store()))),
                Route.of(
                        "GET " + OFFSET,
                        VIEWER_OR_CONSUMER,
                        "The next offset that a consumer wants",
                        offset,
                        call -> sendOffset(call, admin.consumerOffset(call.store(), call.id()))),
                Route.of("PUT " + OFFSET, CONSUMER, "Stores that offset", offset, this::putConsumer)
                        .taking(offset)
                        .with("logId", RecordRoute.LOG_ID),
                Route.of(
                                "POST " + OFFSET + "/seek",
                                CONSUMER,
                                "Moves a consumer",
                                offset,
                                call -> sendOffset(
                                        call,
                                        admin.seek(
                                                call.store(),
                                                movable(call),
                                                requireNonNullElse(call.parameter("to"), ""),
                                                call.logId())))
                        .with("to", "An offset, earliest, latest, or a time with its zone")
                        .with("logId", RecordRoute.LOG_ID),
                Route.of("DELETE " + OFFSET, CONSUMER, "Forgets a consumer", Content.NONE, call -> {
                    admin.deleteConsumer(call.store(), movable(call));
                    call.response().setStatus(204);
                }));
    }

    /** Does something to a store, and answers with how it then stands. */
    private Route.Handler status(Route.Handler action) {
        return call -> {
            action.handle(call);
            sendStatus(call, 200);
        };
    }

    private Route.Handler deploying(BiConsumer<Deployment, String> action) {
        return call -> {
            action.accept(deployment.get(), call.id());
            call.send(200, admin.readers());
        };
    }

    private void deployKar(Exchange call) throws IOException {
        deployment.get().deploy(call.id(), call.request().getInputStream());
        call.send(200, admin.readers());
    }

    private void putStore(Exchange call) throws IOException {
        boolean created = "*".equals(call.request().getHeader("If-None-Match"));
        if (created) {
            admin.create(call.store(), call.flatBody());
        } else {
            created = admin.put(call.store(), call.flatBody(), call.expectedVersion());
        }
        sendStatus(call, created ? 201 : 200);
    }

    private void sendStatus(Exchange call, int code) throws IOException {
        StoreStatus status = admin.status(call.store());
        call.send(code, status, status.settingsVersion());
    }

    /** A misspelt key must not copy every table. */
    private void orderSnapshot(Exchange call) throws IOException {
        Map<String, String> body = call.flatBodyIfAny();
        for (String key : body.keySet()) {
            if (!key.equals("include")) {
                throw new HttpProblem(400, "A snapshot has no key " + key + ". It takes include.");
            }
        }
        admin.snapshot(call.store(), body.getOrDefault("include", ""));
    }

    private void putConsumer(Exchange call) throws IOException {
        String consumer = movable(call);
        long offset = Exchange.wholeNumber("The body's offset", call.flatBody().getOrDefault("offset", ""));
        admin.putConsumer(call.store(), consumer, offset, call.logId());
        sendOffset(call, offset);
    }

    /** Only an administrator moves a sink. */
    private static String movable(Exchange call) {
        if (call.id().startsWith(SinkAdministration.CONSUMER_PREFIX)) {
            ADMIN.check(call.roles(), call.store());
        }
        return call.id();
    }

    private void sendOffset(Exchange call, long offset) throws IOException {
        call.response()
                .setHeader(Exchange.LOG_ID_HEADER, admin.status(call.store()).logId());
        call.send(200, new Offset(offset));
    }
}
