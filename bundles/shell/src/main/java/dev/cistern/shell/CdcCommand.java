package dev.cistern.shell;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.Administration;
import dev.cistern.api.admin.StoreState;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.karaf.shell.api.action.Action;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Reference;
import org.apache.karaf.shell.support.CommandException;
import org.jspecify.annotations.Nullable;

/** What all commands share: the service, {@code --json}, and failures shown as their message alone. */
public abstract class CdcCommand implements Action {
    private static final Duration START_PATIENCE = Duration.ofSeconds(20);
    private static final long POLL_MILLIS = 50;

    @Reference
    protected Administration admin;

    @Option(name = "--json", description = "Print JSON")
    protected boolean json;

    private boolean failed;

    @Override
    public final @Nullable Object execute() throws CommandException {
        try {
            run();
        } catch (CisternException | Failed e) {
            throw new Refusal(String.valueOf(e.getMessage()));
        } catch (InterruptedException e) {
            // Ctrl-C, which is how a tail ends.
            System.out.println();
        }
        // Over SSH, Karaf makes an integer the exit status.
        return failed ? 1 : null;
    }

    protected abstract void run() throws InterruptedException;

    protected void print(Object asJson, String asText) {
        if (json) {
            Terminal.printJson(asJson);
        } else {
            Terminal.print(asText);
        }
    }

    /** As {@link #print}, and a failure makes the command fail, so that a script notices. */
    protected void conclude(boolean isFailure, Object asJson, String asText) {
        if (isFailure && !json) {
            throw new Failed(asText);
        }
        failed = isFailure;
        print(asJson, asText);
    }

    protected <T> void printList(List<T> items, List<String> headers, Function<T, List<?>> cells) {
        if (json) {
            Terminal.printJson(items);
        } else {
            Terminal.printTable(
                    headers,
                    items.stream()
                            .map(item -> cells.apply(item).stream()
                                    .map(Terminal::text)
                                    .toList()));
        }
    }

    /** Waits for the first connection, so that a wrong password shows at once. */
    protected static <T> T settled(Supplier<T> status, Function<T, StoreState> state) throws InterruptedException {
        long deadline = System.nanoTime() + START_PATIENCE.toNanos();
        T now = status.get();
        while (state.apply(now) == StoreState.STARTING && System.nanoTime() < deadline) {
            Thread.sleep(POLL_MILLIS);
            now = status.get();
        }
        return now;
    }

    protected void printState(
            boolean isFailure, Object status, String state, @Nullable String error, List<String> warnings) {
        conclude(
                isFailure,
                status,
                state
                        + (error == null ? "" : ": " + error)
                        + warnings.stream()
                                .map(warning -> "\nWarning: " + warning)
                                .collect(Collectors.joining()));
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

    private static final class Failed extends RuntimeException {
        Failed(String outcome) {
            super(outcome);
        }
    }

    private static final class Refusal extends CommandException {
        Refusal(String message) {
            super(Terminal.harmless(message));
        }
    }
}
