package dev.cistern.api.sink;

/**
 * A sink's progress through one log, which the target stores atomically with each batch.
 *
 * @param nextOffset every record before this offset has been delivered
 * @param run an id of letters, digits and hyphens that distinguishes one running instance of the sink from another
 */
public record SinkPosition(long nextOffset, String run) {}
