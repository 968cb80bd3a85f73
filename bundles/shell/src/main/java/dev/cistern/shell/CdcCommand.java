package dev.cistern.shell;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.Administration;
import dev.cistern.api.admin.StoreState;
import dev.cistern.api.reader.Prerequisite;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.karaf.shell.api.action.Action;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Reference;
import org.apache.karaf.shell.support.CommandException;
import org.jspecify.annotations.Nullable;

/**
 * The base of the {@code cdc:*} commands. It provides the administration service and {@code --json}, and reports a
 * failure by its message, without a stack trace. Karaf creates a new instance for each invocation.
 */
public abstract class CdcCommand implements Action {
    private static final Duration START_TIMEOUT = Duration.ofSeconds(20);
    private static final long POLL_MILLIS = 50;

    @Reference
    protected Administration admin;

    @Option(name = "--json", description = "Print the result as JSON")
    protected boolean json;

    /** The text of a failed result; null unless {@link #printResult} has reported one. */
    private @Nullable String failure;

    @Override
    public final @Nullable Object execute() throws CommandException {
        try {
            run();
        } catch (CisternException e) {
            throw new CommandFailure(String.valueOf(e.getMessage()));
        } catch (InterruptedException e) {
            // Ctrl-C is the normal way to end cdc:tail -f and cdc:snapshot --wait.
            System.out.println();
        }
        if (failure != null && !json) {
            throw new CommandFailure(failure);
        }
        // Over SSH, Karaf uses an integer result as the exit status.
        return failure != null ? 1 : null;
    }

    protected abstract void run() throws InterruptedException;

    protected void print(Object asJson, String asText) {
        if (json) {
            Terminal.printJson(asJson);
        } else {
            Terminal.print(asText);
        }
    }

    /** Prints the command's final result. A failure also makes the exit status 1, so that a script notices. */
    protected void printResult(boolean isFailure, Object asJson, String asText) {
        failure = isFailure ? asText : null;
        // Karaf prints the text of a failure, which execute throws.
        if (json || !isFailure) {
            print(asJson, asText);
        }
    }

    /** Prints the result of checking a source or a target, which fails the command unless that is ready. */
    protected void printCheck(Object asJson, List<Prerequisite> prerequisites, boolean ready, String subject) {
        for (Prerequisite prerequisite : json ? List.<Prerequisite>of() : prerequisites) {
            Terminal.print(String.format(
                    Locale.ROOT, "%-7s %-17s %s", prerequisite.outcome(), prerequisite.name(), prerequisite.detail()));
            prerequisite.statements().forEach(statement -> Terminal.print(" ".repeat(28) + statement));
        }
        printResult(!ready, asJson, "The " + subject + (ready ? " is ready." : " is not ready."));
    }

    protected <T> void printList(List<T> items, List<String> headers, Function<T, List<?>> cells) {
        if (json) {
            Terminal.printJson(items);
        } else {
            Terminal.printTable(headers, items.stream().map(cells));
        }
    }

    /** Prints the error and the warnings of a store or a sink below a table. JSON output already contains them. */
    protected void printProblems(String name, @Nullable String error, List<String> warnings) {
        if (!json) {
            Stream.concat(Stream.ofNullable(error), warnings.stream())
                    .forEach(text -> Terminal.print(name + ": " + text));
        }
    }

    /** Polls until the store or sink has left STARTING, so that the user sees a wrong password at once. */
    protected static <T> T awaitStarted(Supplier<T> status, Function<T, StoreState> state) throws InterruptedException {
        long deadline = System.nanoTime() + START_TIMEOUT.toNanos();
        T current = status.get();
        while (state.apply(current) == StoreState.STARTING && System.nanoTime() < deadline) {
            Thread.sleep(POLL_MILLIS);
            current = status.get();
        }
        return current;
    }

    protected static String describeState(String state, @Nullable String error, List<String> warnings) {
        return state
                + (error == null ? "" : ": " + error)
                + warnings.stream().map(warning -> "\nWarning: " + warning).collect(Collectors.joining());
    }

    protected static Map<String, String> parseSettings(List<String> pairs) {
        Map<String, String> settings = new LinkedHashMap<>();
        for (String pair : pairs) {
            String[] parts = pair.split("=", 2);
            if (parts.length < 2) {
                throw CisternException.invalid(
                        "Setting " + (settings.size() + 1) + " has no equals sign",
                        "Write key=value, in single quotes if it holds spaces");
            }
            settings.put(parts[0], parts[1]);
        }
        return settings;
    }

    private static final class CommandFailure extends CommandException {
        CommandFailure(String message) {
            super(Terminal.escapeControls(message));
        }
    }
}
