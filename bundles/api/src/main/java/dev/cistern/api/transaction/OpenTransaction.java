package dev.cistern.api.transaction;

/**
 * A transaction that has neither committed nor rolled back.
 *
 * @param start the text of the position at which the transaction began
 * @param changes the number of buffered changes, not counting those that were rolled back
 * @param bytes the size of those changes, in memory and on disk
 */
public record OpenTransaction(String id, String start, boolean prepared, long changes, long bytes) {}
