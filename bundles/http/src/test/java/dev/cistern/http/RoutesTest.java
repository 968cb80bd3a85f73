package dev.cistern.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.cistern.api.admin.Administration;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the table of routes without a server: roles, path matching, and the OpenAPI description. */
class RoutesTest {
    private static final String STORE = "/api/v1/stores/{name}";
    private static final String CONSUMER = STORE + "/consumers/{id}";

    private final Administration admin = (Administration) Proxy.newProxyInstance(
            Administration.class.getClassLoader(),
            new Class<?>[] {Administration.class},
            (proxy, method, args) -> null);
    private final List<Route> routes = Routes.all(admin, () -> null, new RecordRoute(admin));

    @Test
    void onlyTheHealthChecksAreOpenToAUserWithoutRoles() {
        assertThat(allowedFor()).containsExactly("GET /health", "GET /ready");
        assertThat(allowedFor("ssh", "manager")).containsExactly("GET /health", "GET /ready");
    }

    @Test
    void anAdministratorMayUseEveryRoute() {
        assertThat(allowedFor("admin")).hasSameSizeAs(routes);
    }

    @Test
    void aViewerCanNeitherChangeAnythingNorReadRows() {
        assertThat(allowedFor("viewer"))
                .containsExactlyInAnyOrder(
                        "GET /health",
                        "GET /ready",
                        "GET /metrics",
                        "GET /api/v1/openapi.json",
                        "GET /api/v1/readers",
                        "GET /api/v1/cluster",
                        "GET /api/v1/stores",
                        "GET " + STORE,
                        "GET " + STORE + "/tables",
                        "GET " + STORE + "/transactions",
                        "GET " + STORE + "/consumers",
                        "GET " + CONSUMER,
                        "GET /api/v1/sink-kinds",
                        "GET /api/v1/sinks",
                        "GET /api/v1/sinks/{id}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"consumer", "consumer-shop"})
    void aConsumerMayOnlyReadRecordsAndManageOffsets(String role) {
        assertThat(allowedFor(role))
                .containsExactlyInAnyOrder(
                        "GET /health",
                        "GET /ready",
                        "GET /api/v1/openapi.json",
                        "GET " + STORE + "/records",
                        "GET " + STORE + "/undo",
                        "GET " + STORE + "/largest-transactions",
                        "GET " + STORE + "/rows",
                        "GET " + STORE + "/consumers",
                        "GET " + CONSUMER,
                        "PUT " + CONSUMER,
                        "DELETE " + CONSUMER,
                        "POST " + CONSUMER + "/seek");
    }

    @ParameterizedTest
    @ValueSource(strings = {"consumer-crm", "consumer-sho", "consumer-shop2", "consumer-"})
    void aConsumerOfAnotherStoreReachesNothingOfThisOne(String role) {
        assertThat(allowedFor(role)).containsExactlyInAnyOrder("GET /health", "GET /ready", "GET /api/v1/openapi.json");
    }

    @Test
    void aConsumerCannotChangeTheOffsetOfASink() {
        Exchange exchange = new Exchange(null, null, Map.of("{name}", "shop", "{id}", "sink:out"), Set.of("consumer"));
        assertThat(routes)
                .filteredOn(route ->
                        route.path().startsWith(CONSUMER) && !route.method().equals("GET"))
                .hasSize(3)
                .allSatisfy(route -> assertThatThrownBy(() -> route.handler().handle(exchange))
                        .isInstanceOfSatisfying(
                                HttpProblem.class,
                                problem -> assertThat(problem.status()).isEqualTo(403)));
    }

    @Test
    void aPlaceholderMatchesExactlyOneSegment() {
        Route route = routes.stream()
                .filter(candidate -> candidate.path().equals(CONSUMER))
                .findFirst()
                .orElseThrow();
        Map<String, String> values = Map.of("{name}", "shop", "{id}", "billing");
        assertThat(route.match("/api/v1/stores/shop/consumers/billing")).contains(values);
        assertThat(route.match("/api/v1/stores/shop/consumers/billing/")).contains(values);
        assertThat(route.match("/api/v1/stores/shop/consumers/")).isEmpty();
        assertThat(route.match("/api/v1/stores/shop/consumers/billing/seek")).isEmpty();
        assertThat(route.match("/api/v1/stores/shop/Consumers/billing")).isEmpty();
    }

    @Test
    void noRequestMatchesTwoRoutes() {
        for (Route route : routes) {
            assertThat(routes)
                    .filteredOn(other -> other.method().equals(route.method())
                            && other.match(examplePath(route)).isPresent())
                    .containsExactly(route);
        }
    }

    @Test
    void openApiDescribesEveryRouteWithItsParameters() throws IOException {
        JsonNode description = describe();
        for (Route route : routes) {
            JsonNode operation = description
                    .path("paths")
                    .path(route.path())
                    .path(route.method().toLowerCase(Locale.ROOT));
            List<String> parameters = new ArrayList<>(route.parameters().keySet());
            route.match(examplePath(route))
                    .orElseThrow()
                    .keySet()
                    .forEach(name -> parameters.add(name.replaceAll("[{}]", "")));
            assertThat(operation.path("summary").asText()).isNotBlank().isEqualTo(route.summary());
            assertThat(operation.path("parameters").findValuesAsText("name"))
                    .containsExactlyInAnyOrderElementsOf(parameters);
            assertThat(operation.has("requestBody")).isEqualTo(route.body() != null);
        }
        assertThat(description.findValuesAsText("operationId"))
                .hasSameSizeAs(routes)
                .doesNotHaveDuplicates();
    }

    @Test
    void everySchemaReferenceInOpenApiResolves() throws IOException {
        JsonNode description = describe();
        assertThat(description.findValuesAsText("$ref"))
                .isNotEmpty()
                .allMatch(reference -> description.at(reference.substring(1)).isObject());
    }

    private JsonNode describe() throws IOException {
        return new ObjectMapper().readTree(JsonBodies.line(OpenApi.of(routes)));
    }

    /** Returns the routes that these roles may use, where the store in the path is {@code shop}. */
    private List<String> allowedFor(String... roles) {
        List<String> allowed = new ArrayList<>();
        for (Route route : routes) {
            Exchange exchange =
                    new Exchange(null, null, route.match(examplePath(route)).orElseThrow(), Set.of(roles));
            try {
                route.access().check(exchange.roles(), exchange.store());
                allowed.add(route.method() + " " + route.path());
            } catch (HttpProblem refusal) {
                assertThat(refusal.status()).isEqualTo(403);
            }
        }
        return allowed;
    }

    private static String examplePath(Route route) {
        return route.path().replace("{name}", "shop").replace("{id}", "billing");
    }
}
