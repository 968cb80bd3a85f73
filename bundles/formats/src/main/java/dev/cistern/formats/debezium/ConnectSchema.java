package dev.cistern.formats.debezium;

import dev.cistern.formats.JsonValues;
import java.util.List;

/**
 * A schema of Kafka Connect, in the order in which its JSON converter writes it. That order matters: a key's bytes choose
 * its partition.
 *
 * @param shape the members before {@code optional}
 * @param meaning the members after it, each with its comma
 */
record ConnectSchema(String shape, String meaning) {
    static final ConnectSchema BOOLEAN = of("boolean");
    static final ConnectSchema INT32 = of("int32");
    static final ConnectSchema INT64 = of("int64");
    static final ConnectSchema DOUBLE = of("double");
    static final ConnectSchema STRING = of("string");
    static final ConnectSchema BYTES = of("bytes");

    static ConnectSchema of(String type) {
        return new ConnectSchema("\"type\":\"" + type + "\"", "");
    }

    static ConnectSchema struct(String name, List<String> fields) {
        return of("struct")
                .holding("fields", "[" + String.join(",", fields) + "]")
                .with("name", JsonValues.quoted(name));
    }

    ConnectSchema holding(String member, String json) {
        return new ConnectSchema(shape + ",\"" + member + "\":" + json, meaning);
    }

    ConnectSchema with(String member, String json) {
        return new ConnectSchema(shape, meaning + ",\"" + member + "\":" + json);
    }

    /** One of Debezium's logical types. */
    ConnectSchema logical(String name) {
        return with("name", "\"io.debezium." + name + "\"").version(1);
    }

    ConnectSchema version(int version) {
        return with("version", String.valueOf(version));
    }

    ConnectSchema parameter(String name, String value) {
        return with("parameters", "{\"" + name + "\":" + JsonValues.quoted(value) + "}");
    }

    boolean isString() {
        return shape.equals(STRING.shape);
    }

    String optional(String field) {
        return with("field", JsonValues.quoted(field)).json(true);
    }

    String required(String field) {
        return with("field", JsonValues.quoted(field)).json(false);
    }

    String json(boolean optional) {
        return "{" + shape + ",\"optional\":" + optional + meaning + "}";
    }
}
