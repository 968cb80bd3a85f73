package dev.cistern.inspector.scan;

/**
 * The part of the binlog files to report on. The starts are inclusive, and the stops are exclusive.
 *
 * @param startPosition an offset in the first file
 * @param stopPosition an offset in the last file
 */
public record BinlogRange(long startPosition, long stopPosition, long startSecond, long stopSecond) {}
