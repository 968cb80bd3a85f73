package dev.cistern.api.admin;

import dev.cistern.api.reader.Prerequisite;
import java.util.List;

/**
 * The result of checking a source against a store's settings.
 *
 * @param ready true if no prerequisite failed
 * @param included the number of tables that the filter includes
 * @param excluded the number of tables that the filter excludes
 * @param tables up to 1,000 included tables and up to 1,000 excluded tables
 */
public record SourceCheck(
        boolean ready, List<Prerequisite> prerequisites, int included, int excluded, List<Match> tables) {
    /** A table's name as filters spell it, and whether the filter includes the table. */
    public record Match(String name, boolean included) {}
}
