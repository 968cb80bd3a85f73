package dev.cistern.shell;

import dev.cistern.api.admin.SourceCheck;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** The commands that check a source, and that create, change, start, stop and delete a store. */
public final class LifecycleCommands {
    private LifecycleCommands() {}

    /** Checks a source's prerequisites, for an existing store or for a URL. */
    @Service
    @Parsing(OptionsFirst.class)
    @Command(
            scope = "cdc",
            name = "check",
            description = "Checks a source's prerequisites, and prints the statements that fix any problems")
    public static final class CheckCommand extends CdcCommand {
        @Argument(
                index = 0,
                name = "source",
                description = "A store's name, or a URL such as mysql://host:3306",
                required = true)
        @Completion(WordCompleter.StoreNames.class)
        private String source = "";

        @Argument(
                index = 1,
                name = "settings",
                description = "Settings as key=value, such as user=cdc password=secret include=shop.*",
                multiValued = true)
        @Completion(WordCompleter.SettingKeys.class)
        private List<String> settings = List.of();

        @Override
        protected void run() {
            Map<String, String> overrides = parseSettings(settings);
            boolean isUrl = source.contains(":");
            if (isUrl) {
                overrides.put("url", source);
            }
            SourceCheck check = admin.checkSource(isUrl ? null : source, overrides);
            printCheck(check, check.prerequisites(), check.ready(), "source");
        }
    }

    /** Creates a store. */
    @Service
    @Parsing(OptionsFirst.class)
    @Command(scope = "cdc", name = "create", description = "Creates a store and starts capture")
    public static final class CreateCommand extends StoreCommand {
        @Argument(index = 1, name = "url", description = "The source, such as mysql://host:3306", required = true)
        private String url = "";

        @Argument(
                index = 2,
                name = "settings",
                description = "Settings as key=value, such as user=cdc password=secret include=shop.*",
                multiValued = true)
        @Completion(WordCompleter.SettingKeys.class)
        private List<String> settings = List.of();

        @Override
        protected void run() throws InterruptedException {
            Map<String, String> all = new LinkedHashMap<>(Map.of("url", url));
            all.putAll(parseSettings(settings));
            admin.create(name, all);
            printOutcome();
        }
    }

    /** Changes a store's settings. */
    @Service
    @Parsing(OptionsFirst.class)
    @Command(scope = "cdc", name = "set", description = "Changes the given settings of a store")
    public static final class SetCommand extends StoreCommand {
        @Argument(
                index = 1,
                name = "settings",
                description = "key=value; an empty value restores the default",
                multiValued = true,
                required = true)
        @Completion(WordCompleter.SettingKeys.class)
        private List<String> settings = List.of();

        @Override
        protected void run() throws InterruptedException {
            admin.update(name, parseSettings(settings), null);
            printOutcome();
        }
    }

    /** Starts capture. */
    @Service
    @Parsing(OptionsFirst.class)
    @Command(scope = "cdc", name = "start", description = "Starts a stopped store, or retries a failed one")
    public static final class StartCommand extends StoreCommand {
        @Override
        protected void run() throws InterruptedException {
            admin.start(name);
            printOutcome();
        }
    }

    /** Stops capture. */
    @Service
    @Parsing(OptionsFirst.class)
    @Command(
            scope = "cdc",
            name = "stop",
            description = "Stops capture until cdc:start, even if Cistern restarts; the log stays readable")
    public static final class StopCommand extends StoreCommand {
        @Override
        protected void run() throws InterruptedException {
            admin.stop(name);
            printOutcome();
        }
    }

    /** Deletes a store. */
    @Service
    @Parsing(OptionsFirst.class)
    @Command(
            scope = "cdc",
            name = "delete",
            description = "Deletes a store; its log stays readable unless you give --purge")
    public static final class DeleteCommand extends StoreCommand {
        @Option(name = "--purge", description = "Also delete the log and the consumers' offsets")
        private boolean purge;

        @Override
        protected void run() {
            List<String> warnings = admin.delete(name, purge);
            if (json) {
                Terminal.printJson(Map.of("warnings", warnings));
                return;
            }
            boolean logKept =
                    admin.stores().stream().anyMatch(store -> store.name().equals(name));
            Terminal.print(name + " is deleted"
                    + (logKept ? ". Its log stays readable until cdc:delete --purge " + name : ", with its log"));
            warnings.forEach(warning -> Terminal.print("Warning: " + warning));
        }
    }
}
