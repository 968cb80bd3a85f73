package dev.cistern.shell;

import dev.cistern.api.admin.StoreStatus;
import java.util.Locale;
import java.util.Optional;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.jspecify.annotations.Nullable;

/** Shows one store. */
@Service
@Parsing(OptionsFirst.class)
@Command(scope = "cdc", name = "status", description = "Shows a store's state, position and settings")
public final class StatusCommand extends StoreCommand {
    @Override
    protected void run() {
        StoreStatus store = admin.status(name);
        if (json) {
            Terminal.printJson(store);
            return;
        }
        line("State", store.state());
        if (store.error() != null) {
            line("Error", store.error());
        }
        store.warnings().forEach(warning -> line("Warning", warning));
        Optional.ofNullable(store.snapshot())
                .ifPresent(snapshot -> line("Snapshot", SnapshotCommand.describe(snapshot)));
        line("Position", store.position());
        line("Lag", Terminal.lag(store.lagMillis()));
        line("First offset", store.firstOffset());
        line("Next offset", store.nextOffset());
        line("Size", Terminal.size(store.bytes()));
        line("Log id", store.logId());
        store.source().forEach((key, value) -> line("Source", key + " = " + value));
        store.settings().forEach((key, value) -> line("Setting", key + " = " + value));
    }

    private static void line(String label, @Nullable Object value) {
        Terminal.print(String.format(Locale.ROOT, "%-13s %s", label, Terminal.text(value)));
    }
}
