package dev.cistern.api.model;

/**
 * A committed transaction on its way into the log.
 *
 * @param end where it ends in the source's log, as its {@code commit} record shows it
 */
public record Commit(TransactionInfo transaction, String end, ChangeSource changes) {}
