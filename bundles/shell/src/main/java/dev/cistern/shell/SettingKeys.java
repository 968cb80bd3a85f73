package dev.cistern.shell;

import dev.cistern.api.admin.Administration;
import java.util.List;
import org.apache.karaf.shell.api.action.lifecycle.Reference;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.apache.karaf.shell.api.console.Candidate;
import org.apache.karaf.shell.api.console.CommandLine;
import org.apache.karaf.shell.api.console.Completer;
import org.apache.karaf.shell.api.console.Session;
import org.apache.karaf.shell.support.completers.StringsCompleter;

/** Completes the keys of store settings, including the equals sign. */
@Service
public final class SettingKeys implements Completer {
    @Reference
    private Administration admin;

    @Override
    public int complete(Session session, CommandLine line, List<String> candidates) {
        return new StringsCompleter(keys()).complete(session, line, candidates);
    }

    @Override
    public void completeCandidates(Session session, CommandLine line, List<Candidate> candidates) {
        keys().forEach(key -> candidates.add(new Candidate(key, false)));
    }

    private List<String> keys() {
        return admin.readers().stream()
                .flatMap(reader -> reader.settings().stream())
                .map(setting -> setting.key() + "=")
                .distinct()
                .toList();
    }
}
