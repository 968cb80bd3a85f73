package dev.cistern.http;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Generates the OpenAPI description: operations from the table of routes, and schemas from Java records. */
final class OpenApi {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{(\\w+)}");

    private static final Route.Content PROBLEM = new Route.Content("application/problem+json", Problem.class, false);

    record Problem(int status, String detail) {}

    private final Map<String, Object> schemas = new TreeMap<>();

    private OpenApi() {}

    static Map<String, Object> of(List<Route> routes) {
        OpenApi description = new OpenApi();
        Map<String, Map<String, Object>> paths = new LinkedHashMap<>();
        routes.forEach(route -> paths.computeIfAbsent(route.path(), unused -> new LinkedHashMap<>())
                .put(route.method().toLowerCase(Locale.ROOT), description.operation(route)));
        Map<String, Object> security = Map.of("basic", object("type", "http", "scheme", "basic"));
        return object(
                "openapi", "3.1.0",
                "info", object("title", "Cistern", "version", "1"),
                "security", List.of(Map.of("basic", List.of())),
                "paths", paths,
                "components", object("securitySchemes", security, "schemas", description.schemas));
    }

    private Map<String, Object> operation(Route route) {
        List<Object> parameters = new ArrayList<>();
        Map<String, Object> string = schema(String.class);
        for (MatchResult name : PLACEHOLDER.matcher(route.path()).results().toList()) {
            parameters.add(object("name", name.group(1), "in", "path", "required", true, "schema", string));
        }
        route.parameters()
                .forEach((name, text) ->
                        parameters.add(object("name", name, "in", "query", "description", text, "schema", string)));
        String request = (route.method() + route.path().replace("/api/v1", "")).toLowerCase(Locale.ROOT);
        Map<String, Object> responses = route.response().equals(Route.Content.NONE)
                ? object("204", Map.of("description", "Success"))
                : object("2XX", response("Success", route.response()));
        responses.put("default", response("An error; detail gives the cause and the remedy", PROBLEM));
        Map<String, Object> operation = object(
                "operationId", request.replaceAll("\\W+", " ").strip().replace(' ', '_'),
                "summary", route.summary(),
                "x-roles", route.access().acceptedRoles("{name}"),
                "parameters", parameters,
                "responses", responses);
        Route.Content body = route.body();
        if (body != null) {
            operation.put("requestBody", Map.of("content", content(body)));
        }
        if (route.access() == Access.ANYONE) {
            operation.put("security", List.of());
        }
        return operation;
    }

    private Map<String, Object> response(String description, Route.Content content) {
        return object("description", description, "content", content(content));
    }

    private Map<String, Object> content(Route.Content content) {
        Map<String, Object> item = schema(content.type());
        Map<String, Object> schema = content.list() ? object("type", "array", "items", item) : item;
        return Map.of(content.mediaType(), Map.of("schema", schema));
    }

    private Map<String, Object> schema(Type type) {
        if (type instanceof ParameterizedType generic) {
            Type[] arguments = generic.getActualTypeArguments();
            return arguments.length == 1
                    ? object("type", "array", "items", schema(arguments[0]))
                    : object("type", "object", "additionalProperties", schema(arguments[1]));
        }
        Class<?> rawType = (Class<?>) type;
        if (rawType.isRecord()) {
            Map<String, Object> properties = new LinkedHashMap<>();
            for (RecordComponent component : rawType.getRecordComponents()) {
                Map<String, Object> value = schema(component.getGenericType());
                Map<String, Object> orNull = Map.of("anyOf", List.of(value, Map.of("type", "null")));
                properties.put(component.getName(), mayBeNull(component) ? orNull : value);
            }
            schemas.put(rawType.getSimpleName(), object("type", "object", "properties", properties));
            return Map.of("$ref", "#/components/schemas/" + rawType.getSimpleName());
        }
        if (rawType.isEnum()) {
            return object("type", "string", "enum", List.of(rawType.getEnumConstants()));
        }
        String jsonType = switch (rawType.getSimpleName()) {
            case "long", "Long", "int" -> "integer";
            case "boolean" -> "boolean";
            case "String" -> "string";
            default -> "object";
        };
        return Map.of("type", jsonType);
    }

    /** Guesses from the type whether a field is nullable, because {@code @Nullable} is not available at run time. */
    private static boolean mayBeNull(RecordComponent component) {
        return component.getType() == String.class
                || component.getType() == Long.class
                || component.getType().isRecord();
    }

    /** Builds an ordered JSON object from alternating keys and values. */
    private static Map<String, Object> object(Object... members) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (int i = 0; i < members.length; i += 2) {
            object.put((String) members[i], members[i + 1]);
        }
        return object;
    }
}
