package dev.cistern.api.storage;

/** What was read back from a log's files and found sound. */
public record VerificationResult(int files, long bytes, long firstOffset, long nextOffset, long records) {}
