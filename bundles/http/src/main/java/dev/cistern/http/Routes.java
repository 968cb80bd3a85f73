package dev.cistern.http;

import static dev.cistern.http.Access.ADMIN;
import static dev.cistern.http.Access.ANYONE;
import static dev.cistern.http.Access.CONSUMER;
import static dev.cistern.http.Access.VIEWER;
import static dev.cistern.http.Access.VIEWER_OR_CONSUMER;
import static dev.cistern.http.Route.Content.json;
import static dev.cistern.http.Route.Content.jsonArray;
import static dev.cistern.http.Route.Content.ofMediaType;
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

/** The API's table of routes, with the handlers that only delegate to a service. */
final class Routes {
    static final String API = "/api/v1";
    static final String PUT_CONDITIONS = "With If-None-Match: *, it fails if the name is taken."
            + " With If-Match, it returns 412 if the settings have changed since that ETag was read";
    static final String PATCH_SUMMARY =
            "Changes only the settings in the body; null or an empty string restores a default."
                    + " With If-Match, it returns 412 if the settings have changed since that ETag was read";
    static final String SEEK_TARGET = "An offset, earliest, latest, or a time such as 2026-03-01T10:00:00Z";

    private static final String STORE_PATH = API + "/stores/{name}";
    private static final String CONSUMER_PATH = STORE_PATH + "/consumers/{id}";
    private static final String FEATURE_PATH = API + "/features/{id}";
    private static final Content SETTINGS = json(Map.class);
    private static final Content STATUS = json(StoreStatus.class);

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
        Routes routes = new Routes(admin, deployment);
        List<Route> all = new ArrayList<>();
        all.add(Route.of("GET /health", ANYONE, "Returns 200 once the API is ready; says nothing about the stores")
                .returns(json(Health.class), exchange -> new Health("UP")));
        all.add(Route.of("GET /metrics", VIEWER, "Returns metrics in Prometheus's text format")
                .respondsWith(ofMediaType("text/plain"), new Metrics(admin)));
        all.add(Route.of("GET " + API + "/openapi.json", VIEWER_OR_CONSUMER, "Returns this OpenAPI description")
                .returns(json(Object.class), exchange -> OpenApi.of(all)));
        Stream.of(
                        routes.readers(),
                        routes.stores(),
                        routes.snapshots(),
                        routes.maintenance(),
                        List.of(records.route("GET " + STORE_PATH + "/records")),
                        routes.consumers(),
                        new SinkRoutes(admin.sinks()).all())
                .forEach(all::addAll);
        return all;
    }

    private List<Route> readers() {
        Content readers = jsonArray(PluginStatus.class);
        return List.of(
                Route.of("GET " + API + "/readers", VIEWER, "Lists the installed and the available readers")
                        .returns(readers, exchange -> admin.readers()),
                Route.of(
                                "POST " + FEATURE_PATH + "/install",
                                ADMIN,
                                "Installs or starts the Karaf feature of a reader, a kind of sink, or a part of Cistern")
                        .respondsWith(readers, thenSendReaders(Deployment::install)),
                Route.of("POST " + FEATURE_PATH + "/stop", ADMIN, "Stops a reader or a kind of sink")
                        .respondsWith(readers, thenSendReaders(Deployment::stop)),
                Route.of("DELETE " + FEATURE_PATH, ADMIN, "Uninstalls a reader or a kind of sink")
                        .respondsWith(readers, thenSendReaders(Deployment::uninstall)),
                Route.of("PUT " + API + "/kars/{id}", ADMIN, "Uploads and installs a .kar archive; id is its file name")
                        .respondsWith(readers, this::deployKar)
                        .withBody(ofMediaType("application/octet-stream")),
                Route.of(
                                "POST " + API + "/check",
                                ADMIN,
                                "Checks the prerequisites of the source that the settings in the body describe")
                        .returns(json(SourceCheck.class), exchange -> admin.checkSource(null, exchange.flatBody()))
                        .withBody(SETTINGS));
    }

    private List<Route> stores() {
        return List.of(
                Route.of("GET " + API + "/stores", VIEWER, "Lists the stores")
                        .returns(jsonArray(StoreStatus.class), exchange -> admin.stores()),
                Route.of("GET " + STORE_PATH, VIEWER, "Returns a store's status and settings")
                        .respondsWith(STATUS, thenSendStatus(exchange -> {})),
                Route.of(
                                "PUT " + STORE_PATH,
                                ADMIN,
                                "Creates a store (201) or replaces all of its settings (200). " + PUT_CONDITIONS)
                        .respondsWith(STATUS, this::putStore)
                        .withBody(SETTINGS),
                Route.of("PATCH " + STORE_PATH, ADMIN, PATCH_SUMMARY)
                        .respondsWith(
                                STATUS,
                                thenSendStatus(exchange -> admin.update(
                                        exchange.store(), exchange.flatBody(), exchange.expectedVersion())))
                        .withBody(SETTINGS),
                Route.of("DELETE " + STORE_PATH, ADMIN, "Deletes a store; its log stays readable unless purge is true")
                        .returns(
                                json(Deleted.class),
                                exchange ->
                                        new Deleted(admin.delete(exchange.store(), exchange.booleanParameter("purge"))))
                        .withParameter("purge", "If true, also delete the log and the consumers' offsets"),
                Route.of("POST " + STORE_PATH + "/start", ADMIN, "Starts a stopped store, or retries a failed one")
                        .respondsWith(STATUS, thenSendStatus(exchange -> admin.start(exchange.store()))),
                Route.of("POST " + STORE_PATH + "/stop", ADMIN, "Stops capture; the log stays readable")
                        .respondsWith(STATUS, thenSendStatus(exchange -> admin.stop(exchange.store()))),
                Route.of("GET " + STORE_PATH + "/tables", VIEWER, "Returns the number of stored changes per table")
                        .returns(jsonArray(TableCounts.class), exchange -> admin.tableCounts(exchange.store())),
                Route.of(
                                "GET " + STORE_PATH + "/transactions",
                                VIEWER,
                                "Lists the source transactions that are buffered until they commit")
                        .returns(
                                jsonArray(OpenTransaction.class),
                                exchange -> admin.openTransactions(exchange.store())));
    }

    private List<Route> snapshots() {
        return List.of(
                Route.of(
                                "POST " + STORE_PATH + "/snapshots",
                                ADMIN,
                                "Requests a snapshot of the tables that match include, by default all captured tables")
                        .respondsWith(STATUS, thenSendStatus(this::requestSnapshot))
                        .withBody(json(Selection.class)),
                Route.of(
                                "DELETE " + STORE_PATH + "/snapshots",
                                ADMIN,
                                "Cancels the running snapshot, or dismisses a failed one")
                        .respondsWith(STATUS, thenSendStatus(exchange -> admin.cancelSnapshot(exchange.store()))));
    }

    private List<Route> maintenance() {
        return List.of(
                Route.of(
                                "POST " + STORE_PATH + "/check",
                                ADMIN,
                                "Checks the prerequisites of the store's source; the body may override settings")
                        .returns(
                                json(SourceCheck.class),
                                exchange -> admin.checkSource(exchange.store(), exchange.optionalFlatBody()))
                        .withBody(SETTINGS),
                Route.of(
                                "POST " + STORE_PATH + "/reposition",
                                ADMIN,
                                "Skips changes that capture cannot read, and stores a gap record")
                        .respondsWith(
                                STATUS,
                                thenSendStatus(exchange -> admin.reposition(
                                        exchange.store(), requireNonNullElse(exchange.parameter("to"), ""))))
                        .withParameter(
                                "to",
                                "Where to resume: now, a time, a source position, or next to skip one transaction;"
                                        + " by default the source's oldest log"),
                Route.of("POST " + STORE_PATH + "/verify", ADMIN, "Reads the whole log and verifies its checksums")
                        .returns(json(VerificationResult.class), exchange -> admin.verify(exchange.store())),
                Route.of(
                                "POST " + STORE_PATH + "/repair",
                                ADMIN,
                                "Repairs a damaged log: keeps the intact records, and stores a gap for the lost ones")
                        .returns(
                                json(RepairResult.class),
                                exchange -> admin.repair(exchange.store(), exchange.booleanParameter("restored")))
                        .withParameter(
                                "restored",
                                "true if the log was restored from a backup, so that offsets that consumers"
                                        + " may have seen are not reused"));
    }

    private List<Route> consumers() {
        Content offset = json(Offset.class);
        return List.of(
                Route.of(
                                "GET " + STORE_PATH + "/consumers",
                                VIEWER_OR_CONSUMER,
                                "Lists the consumers, with their offsets and lag")
                        .returns(jsonArray(ConsumerStatus.class), exchange -> admin.consumers(exchange.store())),
                Route.of(
                                "GET " + CONSUMER_PATH,
                                VIEWER_OR_CONSUMER,
                                "Returns the next offset that a consumer will read")
                        .respondsWith(
                                offset,
                                exchange ->
                                        sendOffset(exchange, admin.consumerOffset(exchange.store(), exchange.id()))),
                Route.of("PUT " + CONSUMER_PATH, CONSUMER, "Stores a consumer's next offset")
                        .respondsWith(offset, this::putConsumer)
                        .withBody(offset)
                        .withParameter("logId", RecordRoute.LOG_ID_DESCRIPTION),
                Route.of(
                                "POST " + CONSUMER_PATH + "/seek",
                                CONSUMER,
                                "Moves a consumer to an offset or a time, and creates it if it is new")
                        .respondsWith(
                                offset,
                                exchange -> sendOffset(
                                        exchange,
                                        admin.seek(
                                                exchange.store(),
                                                authorizedConsumerId(exchange),
                                                requireNonNullElse(exchange.parameter("to"), ""),
                                                exchange.logId())))
                        .withParameter("to", SEEK_TARGET)
                        .withParameter("logId", RecordRoute.LOG_ID_DESCRIPTION),
                Route.of("DELETE " + CONSUMER_PATH, CONSUMER, "Deletes a consumer")
                        .respondsWith(Content.NONE, exchange -> {
                            admin.deleteConsumer(exchange.store(), authorizedConsumerId(exchange));
                            exchange.response().setStatus(204);
                        }));
    }

    /** Returns a handler that runs the action and then responds with the store's status. */
    private Route.Handler thenSendStatus(Route.Handler action) {
        return exchange -> {
            action.handle(exchange);
            sendStatus(exchange, 200);
        };
    }

    private Route.Handler thenSendReaders(BiConsumer<Deployment, String> action) {
        return exchange -> {
            action.accept(deployment.get(), exchange.id());
            exchange.send(200, admin.readers());
        };
    }

    private void deployKar(Exchange exchange) throws IOException {
        deployment.get().deploy(exchange.id(), exchange.request().getInputStream());
        exchange.send(200, admin.readers());
    }

    private void putStore(Exchange exchange) throws IOException {
        boolean created = "*".equals(exchange.request().getHeader("If-None-Match"));
        if (created) {
            admin.create(exchange.store(), exchange.flatBody());
        } else {
            created = admin.createOrReplace(exchange.store(), exchange.flatBody(), exchange.expectedVersion());
        }
        sendStatus(exchange, created ? 201 : 200);
    }

    private void sendStatus(Exchange exchange, int code) throws IOException {
        StoreStatus status = admin.status(exchange.store());
        exchange.send(code, status, status.settingsVersion());
    }

    /** Rejects unknown keys, because ignoring a misspelt {@code include} would snapshot every table. */
    private void requestSnapshot(Exchange exchange) throws IOException {
        Map<String, String> body = exchange.optionalFlatBody();
        for (String key : body.keySet()) {
            if (!key.equals("include")) {
                throw new HttpProblem(400, "A snapshot has no key " + key + ". It takes include.");
            }
        }
        admin.requestSnapshot(exchange.store(), body.getOrDefault("include", ""));
    }

    private void putConsumer(Exchange exchange) throws IOException {
        String consumer = authorizedConsumerId(exchange);
        long offset = Exchange.parseNonNegativeLong(
                "The body's offset", exchange.flatBody().getOrDefault("offset", ""));
        admin.putConsumerOffset(exchange.store(), consumer, offset, exchange.logId());
        sendOffset(exchange, offset);
    }

    /** Returns the consumer id in the path. Changing a sink's offset also requires the role {@code admin}. */
    private static String authorizedConsumerId(Exchange exchange) {
        if (exchange.id().startsWith(SinkAdministration.CONSUMER_PREFIX)) {
            ADMIN.check(exchange.roles(), exchange.store());
        }
        return exchange.id();
    }

    private void sendOffset(Exchange exchange, long offset) throws IOException {
        exchange.response()
                .setHeader(
                        Exchange.LOG_ID_HEADER, admin.status(exchange.store()).logId());
        exchange.send(200, new Offset(offset));
    }
}
