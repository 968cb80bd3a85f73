package dev.cistern.shell;

import dev.cistern.api.admin.RecordQuery;
import dev.cistern.api.filter.FilterRules;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Reference;
import org.apache.karaf.shell.api.console.Session;
import org.jspecify.annotations.Nullable;

/** The base of the commands that select records of a store. */
public abstract class QueryCommand extends StoreCommand {
    @Option(name = "--from", description = "Start at an offset, earliest or latest")
    protected @Nullable String from;

    @Option(name = "--since", description = "Start at a commit time, such as 2026-03-01T10:00:00Z")
    protected @Nullable String since;

    @Option(name = "--until", description = "End before an offset or a commit time")
    protected @Nullable String until;

    @Option(name = "--include", description = "Select the tables that match these patterns, such as shop.orders")
    protected @Nullable String include;

    @Option(name = "--exclude", description = "Leave out the tables that match these patterns")
    protected @Nullable String exclude;

    @Option(
            name = "--key",
            description = "Select the row with this key, such as 4711 or '{\"id\":4711}'; needs --include of one table")
    protected @Nullable String key;

    @Option(name = "--op", description = "Select these ops, such as update,delete")
    protected @Nullable String op;

    @Option(name = "--tx", description = "Select the transaction with this id")
    protected @Nullable String tx;

    @Reference
    protected Session session;

    protected RecordQuery query() {
        return new RecordQuery(from, since, until, FilterRules.ofTables(include, exclude), key, op, tx);
    }
}
