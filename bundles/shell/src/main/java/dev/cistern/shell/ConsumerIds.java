package dev.cistern.shell;

import dev.cistern.api.admin.Administration;
import dev.cistern.api.admin.ConsumerStatus;
import java.util.List;
import org.apache.karaf.shell.api.action.lifecycle.Reference;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.apache.karaf.shell.api.console.CommandLine;
import org.apache.karaf.shell.api.console.Completer;
import org.apache.karaf.shell.api.console.Session;
import org.apache.karaf.shell.support.completers.StringsCompleter;

/** Completes the consumer ids of the store that is named on the command line. */
@Service
public final class ConsumerIds implements Completer {
    @Reference
    private Administration admin;

    @Override
    public int complete(Session session, CommandLine line, List<String> candidates) {
        List<String> ids = admin.stores().stream()
                .filter(store ->
                        store.logId() != null && List.of(line.getArguments()).contains(store.name()))
                .flatMap(store -> admin.consumers(store.name()).stream())
                .map(ConsumerStatus::id)
                .toList();
        return new StringsCompleter(ids).complete(session, line, candidates);
    }
}
