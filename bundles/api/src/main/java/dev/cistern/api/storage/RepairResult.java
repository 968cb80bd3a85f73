package dev.cistern.api.storage;

import java.util.List;

/**
 * The result of repairing a log.
 *
 * @param findings one message for each damaged file and each lost range; empty if the log was intact and is unchanged
 */
public record RepairResult(List<String> findings) {}
