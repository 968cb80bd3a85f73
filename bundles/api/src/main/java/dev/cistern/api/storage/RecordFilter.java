package dev.cistern.api.storage;

import dev.cistern.api.model.LogRecord;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Selects records for a search.
 *
 * @param terms {@link SearchTerms} of which every wanted record has at least one; null to read the whole range
 * @param test decides whether a record is wanted
 */
public record RecordFilter(@Nullable Set<Long> terms, Predicate<LogRecord> test) {}
