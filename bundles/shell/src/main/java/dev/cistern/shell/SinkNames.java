package dev.cistern.shell;

import dev.cistern.api.admin.Administration;
import dev.cistern.api.admin.SinkStatus;
import java.util.List;
import org.apache.karaf.shell.api.action.lifecycle.Reference;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.apache.karaf.shell.api.console.CommandLine;
import org.apache.karaf.shell.api.console.Completer;
import org.apache.karaf.shell.api.console.Session;
import org.apache.karaf.shell.support.completers.StringsCompleter;

/** Completes the names of sinks. */
@Service
public final class SinkNames implements Completer {
    @Reference
    private Administration admin;

    @Override
    public int complete(Session session, CommandLine line, List<String> candidates) {
        return new StringsCompleter(
                        admin.sinks().list().stream().map(SinkStatus::name).toList())
                .complete(session, line, candidates);
    }
}
