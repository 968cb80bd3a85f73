package dev.cistern.inspector.scan;

/**
 * The part of some files that is wanted. Starts are included, and stops are not.
 *
 * @param startPosition in the first file
 * @param stopPosition in the last file
 */
public record BinlogRange(long startPosition, long stopPosition, long startSecond, long stopSecond) {}
