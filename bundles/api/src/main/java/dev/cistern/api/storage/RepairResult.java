package dev.cistern.api.storage;

import java.util.List;

/**
 * What the repair of a log did.
 *
 * @param findings a sentence for each damaged file and each loss; none if the log was sound, and is unchanged
 */
public record RepairResult(List<String> findings) {}
