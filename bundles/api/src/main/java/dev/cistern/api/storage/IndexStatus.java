package dev.cistern.api.storage;

/**
 * A log's search index at one moment.
 *
 * @param bytes its size on disk
 * @param unindexedRecords the number of records that it does not cover yet, which a search must read
 */
public record IndexStatus(long bytes, long unindexedRecords) {}
