package dev.cistern.storage.mvstore.index;

/** The offsets from {@code from} up to, and not including, {@code to}. */
public record OffsetRange(long from, long to) {}
