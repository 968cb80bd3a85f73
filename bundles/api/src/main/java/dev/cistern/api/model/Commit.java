package dev.cistern.api.model;

/**
 * A committed source transaction that is ready to be appended to the log.
 *
 * @param end the source position at which the transaction ends, as the {@code commit} record will show it
 */
public record Commit(TransactionInfo transaction, String end, ChangeSource changes) {}
