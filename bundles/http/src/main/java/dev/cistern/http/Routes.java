package dev.cistern.http;

import static dev.cistern.http.Access.ADMIN;
import static dev.cistern.http.Access.ANYONE;
import static dev.cistern.http.Access.CONSUMER;
import static dev.cistern.http.Access.VIEWER;
import static dev.cistern.http.Access.VIEWER_OR_CONSUMER;
import static dev.cistern.http.Route.Content.json;
import static dev.cistern.http.Route.Content.jsonArray;
import static dev.cistern.http.Route.Content.ofMediaType;
import static dev.cistern.http.Route.route;

import dev.cistern.api.admin.Administration;
import dev.cistern.api.admin.BackupResult;
import dev.cistern.api.admin.ClusterStatus;
import dev.cistern.api.admin.ConsumerStatus;
import dev.cistern.api.admin.Deployment;
import dev.cistern.api.admin.PluginStatus;
import dev.cistern.api.admin.SinkAdministration;
import dev.cistern.api.admin.SourceCheck;
import dev.cistern.api.admin.StoreStatus;
import dev.cistern.api.admin.TableCounts;
import dev.cistern.api.storage.RepairResult;
import dev.cistern.api.storage.TransactionSummary;
import dev.cistern.api.storage.VerificationResult;
import dev.cistern.api.transaction.OpenTransaction;
import dev.cistern.http.Route.Content;
import dev.cistern.http.Route.Reply;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The API's table of routes, with the handlers that only delegate to a service. */
record Routes(Administration admin, Supplier<Deployment> deployment) {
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

    record BackupRequest(String folder) {}

    record Health(String status) {}

    record Offset(long offset) {}

    record Selection(String include) {}

    record Deleted(List<String> warnings) {}

    static List<Route> all(Administration admin, Supplier<Deployment> deployment, RecordRoute records) {
        Routes routes = new Routes(admin, deployment);
        List<Route> all = new ArrayList<>();
        all.add(route("GET /health", ANYONE, "Returns 200 once the API is ready; says nothing about the stores")
                .returns(json(Health.class), exchange -> new Health("UP")));
        all.add(route(
                        "GET /ready",
                        ANYONE,
                        "Like /health, but returns 503 while a member of a cluster is still being filled")
                .returns(json(Health.class), exchange -> routes.readiness()));
        all.add(route("GET /metrics", VIEWER, "Returns metrics in Prometheus's text format")
                .respondsWith(ofMediaType("text/plain"), new Metrics(admin)));
        all.add(route("GET " + API + "/openapi.json", VIEWER_OR_CONSUMER, "Returns this OpenAPI description")
                .returns(json(Object.class), exchange -> OpenApi.of(all)));
        all.addAll(routes.readers());
        all.addAll(routes.stores());
        all.addAll(routes.snapshots());
        all.addAll(routes.maintenance());
        all.add(route(
                        "POST " + API + "/backups",
                        ADMIN,
                        "Backs up the settings, logs, offsets and kept rows into a folder on the server, and responds when that is done")
                .returns(
                        json(BackupResult.class),
                        exchange -> admin.backUp(exchange.flatBody().getOrDefault("folder", "")))
                .withBody(json(BackupRequest.class)));
        all.add(records.declare("GET " + STORE_PATH + "/records"));
        all.add(records.declareRows("GET " + STORE_PATH + "/rows"));
        all.add(records.declareUndo("GET " + STORE_PATH + "/undo"));
        all.addAll(routes.consumers());
        all.addAll(new SinkRoutes(admin.sinks()).all());
        all.addAll(routes.cluster());
        return all;
    }

    private List<Route> readers() {
        Reply readers = new Reply(jsonArray(PluginStatus.class), exchange -> exchange.send(200, admin.readers()));
        return List.of(
                route("GET " + API + "/readers", VIEWER, "Lists the installed and the available readers")
                        .respondsWith(readers.content(), readers.sender()),
                route(
                                "POST " + FEATURE_PATH + "/install",
                                ADMIN,
                                "Installs or starts the Karaf feature of a reader, a kind of sink, or a part of Cistern")
                        .runs(this::install, readers),
                route("POST " + FEATURE_PATH + "/stop", ADMIN, "Stops a reader or a kind of sink")
                        .runs(exchange -> deployment.get().stop(exchange.id()), readers),
                route("DELETE " + FEATURE_PATH, ADMIN, "Uninstalls a reader or a kind of sink")
                        .runs(this::uninstall, readers),
                route("PUT " + API + "/kars/{id}", ADMIN, "Uploads and installs a .kar archive; id is its file name")
                        .runs(this::deployKar, readers)
                        .withBody(ofMediaType("application/octet-stream")),
                route(
                                "POST " + API + "/check",
                                ADMIN,
                                "Checks the prerequisites of the source that the settings in the body describe")
                        .returns(json(SourceCheck.class), exchange -> admin.checkSource(null, exchange.flatBody()))
                        .withBody(SETTINGS));
    }

    private List<Route> stores() {
        return List.of(
                route("GET " + API + "/stores", VIEWER, "Lists the stores")
                        .returns(jsonArray(StoreStatus.class), exchange -> admin.stores()),
                route("GET " + STORE_PATH, VIEWER, "Returns a store's status and settings")
                        .respondsWith(STATUS, exchange -> sendStatus(exchange, 200)),
                route(
                                "PUT " + STORE_PATH,
                                ADMIN,
                                "Creates a store (201) or replaces all of its settings (200). " + PUT_CONDITIONS)
                        .respondsWith(STATUS, this::putStore)
                        .withBody(SETTINGS),
                route("PATCH " + STORE_PATH, ADMIN, PATCH_SUMMARY)
                        .runs(this::patchStore, statusReply())
                        .withBody(SETTINGS),
                route("DELETE " + STORE_PATH, ADMIN, "Deletes a store; its log stays readable unless purge is true")
                        .returns(json(Deleted.class), this::deleteStore)
                        .withParameter("purge", "If true, also delete the log and the consumers' offsets"),
                route("POST " + STORE_PATH + "/start", ADMIN, "Starts a stopped store, or retries a failed one")
                        .runs(exchange -> admin.start(exchange.store()), statusReply()),
                route("POST " + STORE_PATH + "/stop", ADMIN, "Stops capture; the log stays readable")
                        .runs(exchange -> admin.stop(exchange.store()), statusReply()),
                route("GET " + STORE_PATH + "/tables", VIEWER, "Returns the number of stored changes per table")
                        .returns(jsonArray(TableCounts.class), exchange -> admin.tableCounts(exchange.store())),
                route(
                                "GET " + STORE_PATH + "/transactions",
                                VIEWER,
                                "Lists the source transactions that are buffered until they commit")
                        .returns(
                                jsonArray(OpenTransaction.class), exchange -> admin.openTransactions(exchange.store())),
                route(
                                "GET " + STORE_PATH + "/largest-transactions",
                                CONSUMER,
                                "Lists the " + TransactionSummary.MAX_LISTED
                                        + " stored transactions with the most row changes")
                        .returns(
                                jsonArray(TransactionSummary.class),
                                exchange -> admin.largestTransactions(
                                        exchange.store(), exchange.parameter("since"), exchange.parameter("until")))
                        .withParameter("since", "Leave out the transactions that committed before this time")
                        .withParameter("until", "Leave out the transactions that committed at or after this time"));
    }

    private List<Route> snapshots() {
        return List.of(
                route(
                                "POST " + STORE_PATH + "/snapshots",
                                ADMIN,
                                "Requests a snapshot of the tables that match include, by default all captured tables")
                        .runs(this::requestSnapshot, statusReply())
                        .withBody(json(Selection.class)),
                route(
                                "DELETE " + STORE_PATH + "/snapshots",
                                ADMIN,
                                "Cancels the running snapshot, or dismisses a failed one")
                        .runs(exchange -> admin.cancelSnapshot(exchange.store()), statusReply()));
    }

    private List<Route> maintenance() {
        return List.of(
                route(
                                "POST " + STORE_PATH + "/check",
                                ADMIN,
                                "Checks the prerequisites of the store's source; the body may override settings")
                        .returns(
                                json(SourceCheck.class),
                                exchange -> admin.checkSource(exchange.store(), exchange.optionalFlatBody()))
                        .withBody(SETTINGS),
                route(
                                "POST " + STORE_PATH + "/reposition",
                                ADMIN,
                                "Skips changes that capture cannot read, and stores a gap record")
                        .runs(
                                exchange -> admin.reposition(exchange.store(), exchange.parameterOrEmpty("to")),
                                statusReply())
                        .withParameter(
                                "to",
                                "Where to resume: now, a time, a source position, or next to skip one transaction;"
                                        + " by default the source's oldest log"),
                route(
                                "POST " + STORE_PATH + "/verify",
                                ADMIN,
                                "Reads the whole log and the kept rows, and verifies their checksums")
                        .returns(json(VerificationResult.class), exchange -> admin.verify(exchange.store())),
                route(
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
                route(
                                "GET " + STORE_PATH + "/consumers",
                                VIEWER_OR_CONSUMER,
                                "Lists the consumers, with their offsets and lag")
                        .returns(jsonArray(ConsumerStatus.class), exchange -> admin.consumers(exchange.store())),
                route("GET " + CONSUMER_PATH, VIEWER_OR_CONSUMER, "Returns the next offset that a consumer will read")
                        .respondsWith(offset, this::getConsumer),
                route("PUT " + CONSUMER_PATH, CONSUMER, "Stores a consumer's next offset")
                        .respondsWith(offset, this::putConsumer)
                        .withBody(offset)
                        .withParameter("logId", RecordRoute.LOG_ID_DESCRIPTION),
                route(
                                "POST " + CONSUMER_PATH + "/seek",
                                CONSUMER,
                                "Moves a consumer to an offset or a time, and creates it if it is new. With If-None-Match: *, it only creates")
                        .respondsWith(offset, this::seekConsumer)
                        .withParameter("to", SEEK_TARGET)
                        .withParameter("logId", RecordRoute.LOG_ID_DESCRIPTION),
                route("DELETE " + CONSUMER_PATH, CONSUMER, "Deletes a consumer")
                        .respondsWith(Content.NONE, exchange -> {
                            admin.deleteConsumer(exchange.store(), authorizedConsumerId(exchange));
                            exchange.response().setStatus(204);
                        }));
    }

    private List<Route> cluster() {
        Reply status = new Reply(
                json(ClusterStatus.class),
                exchange -> exchange.send(200, admin.cluster().status()));
        return List.of(
                route(
                                "GET " + API + "/cluster",
                                VIEWER,
                                "Lists the cluster's members and their copies of each store; none on a single machine")
                        .respondsWith(status.content(), status.sender()),
                route("DELETE " + API + "/cluster/members/{id}", ADMIN, "Removes a member from the cluster")
                        .runs(exchange -> admin.cluster().remove(exchange.id()), status));
    }

    private Health readiness() {
        if (!admin.cluster().status().ready()) {
            throw new HttpProblem(503, "This member is not ready. Ask another; cdc:cluster shows why.");
        }
        return new Health("UP");
    }

    private void install(Exchange exchange) {
        deployment.get().install(exchange.id());
        admin.cluster().shareFeature(exchange.id(), true);
    }

    private void uninstall(Exchange exchange) {
        deployment.get().uninstall(exchange.id());
        admin.cluster().shareFeature(exchange.id(), false);
    }

    private Reply statusReply() {
        return new Reply(STATUS, exchange -> sendStatus(exchange, 200));
    }

    private void deployKar(Exchange exchange) throws IOException {
        deployment.get().deploy(exchange.id(), exchange.request().getInputStream());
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

    private void patchStore(Exchange exchange) throws IOException {
        admin.update(exchange.store(), exchange.flatBody(), exchange.expectedVersion());
    }

    private Deleted deleteStore(Exchange exchange) {
        return new Deleted(admin.delete(exchange.store(), exchange.booleanParameter("purge")));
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

    private void getConsumer(Exchange exchange) throws IOException {
        sendOffset(exchange, admin.consumerOffset(exchange.store(), exchange.id()));
    }

    private void seekConsumer(Exchange exchange) throws IOException {
        String consumer = authorizedConsumerId(exchange);
        if ("*".equals(exchange.request().getHeader("If-None-Match"))
                && admin.consumers(exchange.store()).stream()
                        .anyMatch(known -> known.id().equals(consumer))) {
            throw new HttpProblem(
                    409, "The consumer " + consumer + " already exists. Choose another id, or move that consumer.");
        }
        sendOffset(exchange, admin.seek(exchange.store(), consumer, exchange.parameterOrEmpty("to"), exchange.logId()));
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
        String logId = admin.status(exchange.store()).logId();
        exchange.response().setHeader(Exchange.LOG_ID_HEADER, logId);
        exchange.send(200, new Offset(offset));
    }
}
