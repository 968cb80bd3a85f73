package dev.cistern.support.snapshot;

import dev.cistern.api.model.Row;
import java.util.function.BiFunction;

/**
 * How a snapshot orders and compares one column of a primary key.
 *
 * @param expression what the query orders by
 * @param placeholder a question mark, with any cast that lets the server use the key's index
 * @param parameter converts a row's cell to the placeholder's value
 */
public record ScannedKey(String expression, String placeholder, BiFunction<Row, Integer, Object> parameter) {
    String compared(String operator) {
        return expression + " " + operator + " " + placeholder;
    }
}
