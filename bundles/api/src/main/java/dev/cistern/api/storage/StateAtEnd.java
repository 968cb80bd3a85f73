package dev.cistern.api.storage;

import java.util.SortedMap;

/** Entries of a log's state, and the end of the log to which they belong. */
public record StateAtEnd(SortedMap<String, byte[]> entries, long nextOffset) {}
