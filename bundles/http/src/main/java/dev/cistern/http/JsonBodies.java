package dev.cistern.http;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.cistern.api.bytes.ByteWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** Parses JSON request bodies and serialises responses. */
final class JsonBodies {
    private static final ObjectMapper MAPPER = new ObjectMapper();
    private static final String FLAT_OBJECT = "Send one flat JSON object, such as {\"key\": \"value\"}.";

    private JsonBodies() {}

    static byte[] line(Object value) {
        try {
            return new ByteWriter()
                    .put(MAPPER.writeValueAsBytes(value))
                    .put('\n')
                    .toByteArray();
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Parses an object whose values are all scalars. Each value is returned as text, and JSON's null as the empty
     * string. Error messages never quote a value, because the body may contain passwords.
     */
    static Map<String, String> flatObject(byte[] body) {
        Map<String, String> members = new LinkedHashMap<>();
        try (JsonParser parser = MAPPER.createParser(body)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw new HttpProblem(400, "The body is not a JSON object. " + FLAT_OBJECT);
            }
            for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
                JsonToken value = parser.nextToken();
                if (!value.isScalarValue()) {
                    throw new HttpProblem(400, "The value of " + key + " is a list or an object. " + FLAT_OBJECT);
                }
                if (members.put(key, value == JsonToken.VALUE_NULL ? "" : parser.getText()) != null) {
                    throw new HttpProblem(400, "The body gives " + key + " twice. Keep one.");
                }
            }
            if (parser.nextToken() != null) {
                throw new HttpProblem(400, "The body has extra text after the JSON object. " + FLAT_OBJECT);
            }
            return members;
        } catch (IOException e) {
            JsonLocation at = e instanceof JsonProcessingException syntax ? syntax.getLocation() : null;
            String where = at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr();
            throw new HttpProblem(400, "The body is not valid JSON in UTF-8" + where + ". " + FLAT_OBJECT);
        }
    }
}
