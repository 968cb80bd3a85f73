package dev.cistern.api.admin;

import dev.cistern.api.reader.Prerequisite;
import java.util.List;

/**
 * Whether a source is set up for some settings.
 *
 * @param ready whether no prerequisite has failed
 * @param included how many tables the filter matches
 * @param tables up to a thousand of those, and as many of the others
 */
public record SourceCheck(
        boolean ready, List<Prerequisite> prerequisites, int included, int excluded, List<Match> tables) {
    /** A table, as filters spell it. */
    public record Match(String name, boolean included) {}
}
