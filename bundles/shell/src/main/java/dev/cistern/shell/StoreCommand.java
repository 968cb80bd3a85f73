package dev.cistern.shell;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.StoreState;
import dev.cistern.api.admin.StoreStatus;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Completion;

/** A command on one store. */
public abstract class StoreCommand extends CdcCommand {
    private static final Duration START_PATIENCE = Duration.ofSeconds(15);
    private static final long POLL_MILLIS = 50;

    @Argument(index = 0, name = "name", description = "The store", required = true)
    @Completion(StoreNames.class)
    protected String name = "";

    /** Waits for the first connection, so that a wrong password shows at once, and prints how the store stands. */
    protected void printOutcome() throws InterruptedException {
        long deadline = System.nanoTime() + START_PATIENCE.toNanos();
        StoreStatus status = admin.status(name);
        while (status.state() == StoreState.STARTING && System.nanoTime() < deadline) {
            Thread.sleep(POLL_MILLIS);
            status = admin.status(name);
        }
        if (json) {
            Terminal.printJson(status);
        } else {
            Terminal.print(name + " is " + status.state() + (status.error() == null ? "" : ": " + status.error()));
            status.warnings().forEach(warning -> Terminal.print("Warning: " + warning));
        }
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
}
