package dev.cistern.sink.jdbc.rows;

import java.math.BigInteger;
import java.util.Optional;
import java.util.stream.IntStream;

/** MySQL keeps a number in JSON as a 64-bit integer or a double, and rounds any other without a word. */
final class JsonNumbers {
    private static final int DIGITS_OF_A_DOUBLE = 17;

    private JsonNumbers() {}

    /** The first number in a document that has too many digits for that. */
    static Optional<String> firstTooLong(String json) {
        int at = 0;
        while (at < json.length()) {
            int start = at++;
            if (json.charAt(start) == '"') {
                while (at < json.length() && json.charAt(at) != '"') {
                    at += json.charAt(at) == '\\' ? 2 : 1;
                }
                at++;
            } else if (json.charAt(start) == '-' || Character.isDigit(json.charAt(start))) {
                while (at < json.length() && "0123456789.".indexOf(json.charAt(at)) >= 0) {
                    at++;
                }
                if (at - start > DIGITS_OF_A_DOUBLE && isTooLong(json.substring(start, at))) {
                    return Optional.of(json.substring(start, at));
                }
            }
        }
        return Optional.empty();
    }

    private static boolean isTooLong(String number) {
        if (number.matches("-?\\d{1,20}")
                && new BigInteger(number).bitLength() <= (number.startsWith("-") ? Long.SIZE - 1 : Long.SIZE)) {
            return false;
        }
        String digits = number.replace("-", "").replace(".", "");
        int[] significant = IntStream.range(0, digits.length())
                .filter(i -> digits.charAt(i) != '0')
                .toArray();
        return significant.length > 0 && significant[significant.length - 1] - significant[0] >= DIGITS_OF_A_DOUBLE;
    }
}
