package dev.cistern.sink.jdbc.dialect;

import java.util.Optional;

/**
 * The rows that DDL has removed, as SQL conditions.
 *
 * @param undecided the rows of which {@code condition} cannot tell whether they were removed; empty if there can be none
 */
public record RemovedRows(String condition, Optional<String> undecided) {}
