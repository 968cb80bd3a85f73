package dev.cistern.formats.debezium;

import dev.cistern.formats.JsonValues;
import java.util.List;

/**
 * A Kafka Connect schema as JSON. The members are in the order in which Connect's JSON converter writes them, because a
 * message key's bytes determine its partition.
 *
 * @param typeMembers the members before {@code optional}
 * @param trailingMembers the members after {@code optional}, each with a leading comma
 */
record ConnectSchema(String typeMembers, String trailingMembers) {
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
                .withTypeMember("fields", "[" + String.join(",", fields) + "]")
                .with("name", JsonValues.quoted(name));
    }

    ConnectSchema withTypeMember(String member, String json) {
        return new ConnectSchema(typeMembers + ",\"" + member + "\":" + json, trailingMembers);
    }

    ConnectSchema with(String member, String json) {
        return new ConnectSchema(typeMembers, trailingMembers + ",\"" + member + "\":" + json);
    }

    /** Names this schema as one of Debezium's logical types, such as {@code time.Date}. */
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
        return typeMembers.equals(STRING.typeMembers);
    }

    String optional(String field) {
        return with("field", JsonValues.quoted(field)).optionalJson();
    }

    String required(String field) {
        return with("field", JsonValues.quoted(field)).requiredJson();
    }

    /** What precedes the payload of a message that has this schema. */
    String messagePrefix() {
        return "{\"schema\":" + requiredJson() + ",\"payload\":";
    }

    String optionalJson() {
        return "{" + typeMembers + ",\"optional\":true" + trailingMembers + "}";
    }

    String requiredJson() {
        return "{" + typeMembers + ",\"optional\":false" + trailingMembers + "}";
    }
}
