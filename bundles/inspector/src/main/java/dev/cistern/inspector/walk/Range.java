package dev.cistern.inspector.walk;

/**
 * The part of some files that is wanted. Starts are included, and stops are not.
 *
 * @param startPosition in the first file
 * @param stopPosition in the last file
 */
public record Range(long startPosition, long stopPosition, long startSecond, long stopSecond) {}
