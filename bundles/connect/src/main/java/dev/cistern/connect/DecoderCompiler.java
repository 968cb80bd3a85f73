package dev.cistern.connect;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Turns the schemas that a store sends into decoders, with the connector's names and its representation of decimals. */
record DecoderCompiler(ConnectorSettings settings) {
    private static final String VARIABLE_DECIMAL = "io.debezium.data.VariableScaleDecimal";
    private static final Pattern ILLEGAL_IN_TOPIC = Pattern.compile("[^a-zA-Z0-9._-]");

    /** Names a table's topic as Debezium does. */
    String topicOf(String table) {
        return ILLEGAL_IN_TOPIC.matcher(settings.topicPrefix() + "." + table).replaceAll("_");
    }

    Decoder compile(SchemaDescription description) {
        String name = description.get("name");
        if (name.equals(Decimal.LOGICAL_NAME)) {
            int scale = Integer.parseInt(requireNonNull(description.parameters().get(Decimal.SCALE_FIELD)));
            return asDecimal(
                    description,
                    describe(
                            SchemaBuilder.bytes(),
                            description,
                            json -> new BigDecimal(new BigInteger(json.getBinaryValue()), scale)),
                    BigDecimal.class::cast);
        }
        if (name.equals(VARIABLE_DECIMAL)) {
            return asDecimal(
                    description,
                    struct(description),
                    value -> new BigDecimal(
                            new BigInteger(((Struct) value).getBytes("value")), ((Struct) value).getInt32("scale")));
        }
        return switch (description.get("type")) {
            case "boolean" -> describe(SchemaBuilder.bool(), description, JsonParser::getBooleanValue);
            case "int8" -> describe(SchemaBuilder.int8(), description, JsonParser::getByteValue);
            case "int16" -> describe(SchemaBuilder.int16(), description, JsonParser::getShortValue);
            case "int32" -> describe(SchemaBuilder.int32(), description, JsonParser::getIntValue);
            case "int64" -> describe(SchemaBuilder.int64(), description, DecoderCompiler::readLong);
            // NaN and the infinities arrive as strings.
            case "float" -> describe(SchemaBuilder.float32(), description, json -> Float.valueOf(json.getText()));
            case "double" -> describe(SchemaBuilder.float64(), description, json -> Double.valueOf(json.getText()));
            case "string" -> describe(SchemaBuilder.string(), description, JsonParser::getText);
            case "bytes" -> describe(SchemaBuilder.bytes(), description, JsonParser::getBinaryValue);
            case "array" -> array(description);
            case "map" -> map(description);
            case "struct" -> struct(description);
            default ->
                throw new ConnectException("The store sends the unknown type " + description.get("type")
                        + ". Install the connector of Cistern's version.");
        };
    }

    /** An unsigned value from 2^63 up keeps its 64 bits, as in Debezium. */
    private static Long readLong(JsonParser json) throws IOException {
        return json.getNumberType() == JsonParser.NumberType.BIG_INTEGER
                ? json.getBigIntegerValue().longValue()
                : json.getLongValue();
    }

    private Decoder asDecimal(SchemaDescription description, Decoder precise, Function<Object, BigDecimal> toDecimal) {
        return switch (settings.decimalMode()) {
            case "string" ->
                new Decoder(
                        optionalAs(description, SchemaBuilder.string()).build(),
                        json -> toDecimal.apply(precise.reader().read(json)).toPlainString());
            case "double" ->
                new Decoder(
                        optionalAs(description, SchemaBuilder.float64()).build(),
                        json -> toDecimal.apply(precise.reader().read(json)).doubleValue());
            default -> precise;
        };
    }

    private Decoder array(SchemaDescription description) {
        Decoder items = compile(description.children().get(0));
        return describe(SchemaBuilder.array(items.schema()), description, json -> {
            List<@Nullable Object> values = new ArrayList<>();
            for (JsonToken token = json.nextToken(); token != JsonToken.END_ARRAY; token = json.nextToken()) {
                values.add(token == JsonToken.VALUE_NULL ? null : items.reader().read(json));
            }
            return values;
        });
    }

    /** Debezium's only maps have strings as keys, so they are JSON objects. */
    private Decoder map(SchemaDescription description) {
        Decoder values = compile(description.children().get(1));
        return describe(
                SchemaBuilder.map(compile(description.children().get(0)).schema(), values.schema()),
                description,
                json -> {
                    Map<String, @Nullable Object> entries = new LinkedHashMap<>();
                    for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
                        entries.put(key, values.readNext(json));
                    }
                    return entries;
                });
    }

    /** A payload has every field, in its schema's order. */
    private Decoder struct(SchemaDescription description) {
        boolean isSource = description.get("name").matches("io\\.debezium\\.connector\\.\\w+\\.Source");
        SchemaBuilder builder = SchemaBuilder.struct();
        List<Decoder> decoders = new ArrayList<>();
        for (SchemaDescription field : description.children()) {
            String name = field.get("field");
            String prefix = settings.topicPrefix();
            Decoder decoder = isSource && name.equals("name")
                    ? new Decoder(Schema.STRING_SCHEMA, json -> prefix)
                    : compile(field);
            builder.field(settings.adjustsFieldNames() ? forAvro(name) : name, decoder.schema());
            decoders.add(decoder);
        }
        Schema schema = withAttributes(builder, description);
        return new Decoder(schema, json -> {
            Struct struct = new Struct(schema);
            for (Field field : schema.fields()) {
                json.nextToken();
                Object value = decoders.get(field.index()).readNext(json);
                if (value != null) {
                    struct.put(field, value);
                }
            }
            json.nextToken();
            return struct;
        });
    }

    private Decoder describe(SchemaBuilder builder, SchemaDescription description, Decoder.ValueReader reader) {
        return new Decoder(withAttributes(builder, description), reader);
    }

    private Schema withAttributes(SchemaBuilder builder, SchemaDescription description) {
        optionalAs(description, builder).parameters(description.parameters());
        Map<String, Consumer<String>> setters = Map.of(
                "name",
                name -> builder.name(nameOf(name)),
                "version",
                version -> builder.version(Integer.valueOf(version)),
                "doc",
                builder::doc,
                "default",
                builder::defaultValue);
        setters.forEach((member, setter) -> Optional.of(description.get(member))
                .filter(text -> !text.isEmpty())
                .ifPresent(setter));
        return builder.build();
    }

    private static SchemaBuilder optionalAs(SchemaDescription description, SchemaBuilder builder) {
        return Boolean.parseBoolean(description.get("optional")) ? builder.optional() : builder;
    }

    /** The store begins the names of a table's schemas with its own name, where Debezium has the topic's. */
    private String nameOf(String sent) {
        if (!sent.matches("(?s).*\\.(Key|Value|Envelope)")) {
            return sent;
        }
        String name = topicOf(sent.substring(sent.indexOf('.') + 1));
        return settings.adjustsSchemaNames()
                ? Stream.of(name.split("\\.", -1)).map(DecoderCompiler::forAvro).collect(Collectors.joining("."))
                : name;
    }

    private static String forAvro(String name) {
        return name.replaceAll("\\W", "_").replaceFirst("^(?=\\d)", "_");
    }
}
