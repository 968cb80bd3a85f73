package dev.cistern.shell;

import dev.cistern.api.admin.SnapshotStatus;
import dev.cistern.api.admin.StoreStatus;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Lists stores. */
@Service
@Parsing(OptionsFirst.class)
@Command(scope = "cdc", name = "list", description = "Lists the stores")
public final class ListCommand extends CdcCommand {
    @Override
    protected void run() {
        List<StoreStatus> stores = admin.stores();
        printList(
                stores,
                List.of("Store", "State", "Next offset", "Lag", "Size", "Source"),
                store -> Arrays.asList(
                        store.name(),
                        store.state(),
                        store.nextOffset(),
                        Terminal.lag(store.lagMillis()),
                        Terminal.size(store.bytes()),
                        store.settings().get("url")));
        for (StoreStatus store : json ? List.<StoreStatus>of() : stores) {
            Stream.concat(Stream.ofNullable(store.error()), store.warnings().stream())
                    .forEach(text -> Terminal.print(store.name() + ": " + text));
            Stream.ofNullable(store.snapshot())
                    .filter(snapshot -> snapshot.state() == SnapshotStatus.State.RUNNING)
                    .forEach(snapshot ->
                            Terminal.print(store.name() + ": The snapshot is " + SnapshotCommand.describe(snapshot)));
        }
    }
}
