package dev.cistern.sink.jdbc.rows;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import java.io.IOException;
import java.math.BigInteger;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds the JSON numbers that MySQL would silently round, because it stores each as a 64-bit integer or a double. */
final class JsonNumbers {
    private static final int MAX_DOUBLE_DIGITS = 17;
    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNumberLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private JsonNumbers() {}

    /** Returns the first number in a document that has too many significant digits. */
    static Optional<String> firstTooLong(String json) {
        try (JsonParser parser = JSON.createParser(json)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token.isNumeric() && parser.getTextLength() > MAX_DOUBLE_DIGITS && isTooLong(parser.getText())) {
                    return Optional.of(parser.getText());
                }
            }
        } catch (IOException malformed) {
            // MySQL refuses a malformed or too deeply nested document itself, with its own message.
        }
        return Optional.empty();
    }

    private static boolean isTooLong(String number) {
        if (number.matches("-?\\d{1,20}")
                && new BigInteger(number).bitLength() <= (number.startsWith("-") ? Long.SIZE - 1 : Long.SIZE)) {
            return false;
        }
        String digits = number.replaceAll("[eE].*|[-.]", "");
        int[] nonZero = IntStream.range(0, digits.length())
                .filter(i -> digits.charAt(i) != '0')
                .toArray();
        return nonZero.length > 0 && nonZero[nonZero.length - 1] - nonZero[0] >= MAX_DOUBLE_DIGITS;
    }
}
