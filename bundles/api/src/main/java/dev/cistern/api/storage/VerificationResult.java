package dev.cistern.api.storage;

/** The extent of a log that was read back from its files and found intact. */
public record VerificationResult(int files, long bytes, long firstOffset, long nextOffset, long records) {}
