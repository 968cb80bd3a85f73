package dev.cistern.shell;

import dev.cistern.api.admin.SinkCheck;
import dev.cistern.api.admin.SinkStatus;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** The commands that list and manage sinks. */
public final class SinkCommands {
    private SinkCommands() {}

    /** Lists sinks. */
    @Service
    @Parsing(OptionsFirst.class)
    @Command(scope = "cdc", name = "sinks", description = "Lists the sinks with their state and lag")
    public static final class SinksCommand extends CdcCommand {
        @Override
        protected void run() {
            List<SinkStatus> sinks = admin.sinks().list();
            printList(
                    sinks,
                    List.of("Sink", "Store", "State", "Next offset", "Records behind", "Time behind", "Target"),
                    sink -> Arrays.asList(
                            sink.name(),
                            sink.store(),
                            sink.state(),
                            sink.nextOffset(),
                            sink.lag(),
                            Terminal.lag(sink.lagMillis()),
                            sink.settings().get("url")));
            for (SinkStatus sink : sinks) {
                printProblems(sink.name(), sink.error(), sink.warnings());
                if (!json && sink.partial()) {
                    Terminal.print(sink.name() + ": It delivers changes, and leaves out the rows that existed before.");
                }
                if (!json && !sink.repairing().isEmpty()) {
                    Terminal.print(sink.name() + ": Repairing " + String.join(", ", sink.repairing()));
                }
                if (!json && sink.comparison() != null) {
                    Terminal.print(sink.name() + ": Its comparison is " + CompareCommand.describe(sink.comparison()));
                }
            }
        }
    }

    /** Checks a sink's target. */
    @Service
    @Parsing(OptionsFirst.class)
    @Command(
            scope = "cdc",
            name = "sink-check",
            description = "Checks a sink's target, and prints the grants that it needs")
    public static final class SinkCheckCommand extends SinkCommand {
        @Argument(
                index = 1,
                name = "settings",
                description = "key=value; a sink that does not exist yet needs store and url",
                multiValued = true)
        private List<String> settings = List.of();

        @Override
        protected void run() {
            SinkCheck check = admin.sinks().check(name, parseSettings(settings));
            printCheck(check, check.prerequisites(), check.ready(), "target");
        }
    }

    /** Creates a sink. */
    @Service
    @Parsing(OptionsFirst.class)
    @Command(scope = "cdc", name = "sink-create", description = "Creates a sink and starts it")
    public static final class SinkCreateCommand extends SinkCommand {
        @Argument(index = 1, name = "store", description = "The store whose records the sink delivers", required = true)
        @Completion(WordCompleter.StoreNames.class)
        private String store = "";

        @Argument(
                index = 2,
                name = "url",
                description = "The target, such as kafka://host:9092 or jdbc:postgresql://host/db",
                required = true)
        private String url = "";

        @Argument(
                index = 3,
                name = "settings",
                description = "Settings as key=value, such as format=canal-json include=shop.*",
                multiValued = true)
        private List<String> settings = List.of();

        @Override
        protected void run() throws InterruptedException {
            Map<String, String> all = new LinkedHashMap<>();
            all.put("store", store);
            all.put("url", url);
            all.putAll(parseSettings(settings));
            admin.sinks().create(name, all);
            printOutcome();
        }
    }

    /** Changes a sink's settings. */
    @Service
    @Parsing(OptionsFirst.class)
    @Command(scope = "cdc", name = "sink-set", description = "Changes the given settings of a sink")
    public static final class SinkSetCommand extends SinkCommand {
        @Argument(
                index = 1,
                name = "settings",
                description = "key=value; an empty value restores the default",
                multiValued = true,
                required = true)
        private List<String> settings = List.of();

        @Override
        protected void run() throws InterruptedException {
            admin.sinks().update(name, parseSettings(settings), null);
            printOutcome();
        }
    }

    /** Starts a sink. */
    @Service
    @Parsing(OptionsFirst.class)
    @Command(scope = "cdc", name = "sink-start", description = "Starts a stopped sink, or retries a failed one")
    public static final class SinkStartCommand extends SinkCommand {
        @Override
        protected void run() throws InterruptedException {
            admin.sinks().start(name);
            printOutcome();
        }
    }

    /** Stops a sink. */
    @Service
    @Parsing(OptionsFirst.class)
    @Command(scope = "cdc", name = "sink-stop", description = "Stops a sink; it stays stopped after Cistern restarts")
    public static final class SinkStopCommand extends SinkCommand {
        @Override
        protected void run() throws InterruptedException {
            admin.sinks().stop(name);
            printOutcome();
        }
    }

    /** Deletes a sink. */
    @Service
    @Parsing(OptionsFirst.class)
    @Command(scope = "cdc", name = "sink-delete", description = "Deletes a sink; delivered data stays in the target")
    public static final class SinkDeleteCommand extends SinkCommand {
        @Override
        protected void run() {
            admin.sinks().delete(name);
            print(Map.of("name", name), name + " is deleted");
        }
    }
}
