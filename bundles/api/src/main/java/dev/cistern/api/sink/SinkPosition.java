package dev.cistern.api.sink;

/**
 * What a target holds of a sink, for one log.
 *
 * @param nextOffset all before it is in the target
 * @param run letters, digits and hyphens that tell one running copy of the sink from another
 */
public record SinkPosition(long nextOffset, String run) {}
