package dev.cistern.shell;

import dev.cistern.api.admin.Administration;
import dev.cistern.api.admin.ConsumerStatus;
import dev.cistern.api.admin.SinkStatus;
import dev.cistern.api.admin.StoreStatus;
import java.util.List;
import java.util.stream.Stream;
import org.apache.karaf.shell.api.action.lifecycle.Reference;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.apache.karaf.shell.api.console.Candidate;
import org.apache.karaf.shell.api.console.CommandLine;
import org.apache.karaf.shell.api.console.Completer;
import org.apache.karaf.shell.api.console.Session;
import org.apache.karaf.shell.support.completers.StringsCompleter;

/** Completes an argument from a list of words that the administration service provides. */
public abstract class WordCompleter implements Completer {
    @Reference
    protected Administration admin;

    protected abstract Stream<String> words(CommandLine line);

    @Override
    public int complete(Session session, CommandLine line, List<String> candidates) {
        return new StringsCompleter(words(line).toList()).complete(session, line, candidates);
    }

    /** Completes the names of stores. */
    @Service
    public static final class StoreNames extends WordCompleter {
        @Override
        protected Stream<String> words(CommandLine line) {
            return admin.stores().stream().map(StoreStatus::name);
        }
    }

    /** Completes the names of sinks. */
    @Service
    public static final class SinkNames extends WordCompleter {
        @Override
        protected Stream<String> words(CommandLine line) {
            return admin.sinks().list().stream().map(SinkStatus::name);
        }
    }

    /** Completes the consumer ids of the store that is named on the command line. */
    @Service
    public static final class ConsumerIds extends WordCompleter {
        @Override
        protected Stream<String> words(CommandLine line) {
            List<String> typed = List.of(line.getArguments());
            return admin.stores().stream()
                    .filter(store -> store.logId() != null && typed.contains(store.name()))
                    .flatMap(store -> admin.consumers(store.name()).stream())
                    .map(ConsumerStatus::id);
        }
    }

    /** Completes the keys of store settings, including the equals sign. */
    @Service
    public static final class SettingKeys extends WordCompleter {
        @Override
        protected Stream<String> words(CommandLine line) {
            return admin.readers().stream()
                    .flatMap(reader -> reader.settings().stream())
                    .map(setting -> setting.key() + "=")
                    .distinct();
        }

        /** Marks each key as incomplete, so that the shell adds no space before the value. */
        @Override
        public void completeCandidates(Session session, CommandLine line, List<Candidate> candidates) {
            words(line).forEach(key -> candidates.add(new Candidate(key, false)));
        }
    }
}
