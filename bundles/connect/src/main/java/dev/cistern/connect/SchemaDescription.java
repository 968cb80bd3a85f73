package dev.cistern.connect;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A schema as Connect's JSON converter writes it. */
final class SchemaDescription {
    /** The members that have a single value, such as {@code type}, {@code optional} and {@code field}. */
    private final Map<String, String> attributes = new HashMap<>();

    private final Map<String, String> parameters = new LinkedHashMap<>();

    /** A struct's fields, the one schema of an array's items, or those of a map's keys and values. */
    private final List<SchemaDescription> children = new ArrayList<>();

    /** Reads the object whose start the parser is at. */
    SchemaDescription(JsonParser json) throws IOException {
        for (String member = json.nextFieldName(); member != null; member = json.nextFieldName()) {
            json.nextToken();
            switch (member) {
                case "items", "keys", "values" -> children.add(new SchemaDescription(json));
                case "fields" -> {
                    while (json.nextToken() == JsonToken.START_OBJECT) {
                        children.add(new SchemaDescription(json));
                    }
                }
                case "parameters" -> {
                    for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                        parameters.put(name, json.nextTextValue());
                    }
                }
                default -> attributes.put(member, json.getText());
            }
        }
    }

    /** Empty if the schema lacks the member. */
    String get(String member) {
        return attributes.getOrDefault(member, "");
    }

    Map<String, String> parameters() {
        return parameters;
    }

    List<SchemaDescription> children() {
        return children;
    }
}
