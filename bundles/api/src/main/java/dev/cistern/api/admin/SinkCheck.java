package dev.cistern.api.admin;

import dev.cistern.api.reader.Prerequisite;
import java.util.List;

/**
 * The result of checking a sink's target.
 *
 * @param ready whether no prerequisite has failed
 */
public record SinkCheck(boolean ready, List<Prerequisite> prerequisites) {}
