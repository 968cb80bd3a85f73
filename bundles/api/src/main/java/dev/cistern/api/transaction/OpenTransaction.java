package dev.cistern.api.transaction;

/**
 * A transaction that has neither committed nor rolled back.
 *
 * @param start the text of the position at which it began
 * @param changes how many survive so far
 * @param bytes their size, in memory and on disk
 */
public record OpenTransaction(String id, String start, boolean prepared, long changes, long bytes) {}
