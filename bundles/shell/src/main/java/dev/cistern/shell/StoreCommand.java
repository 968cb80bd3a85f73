package dev.cistern.shell;

import dev.cistern.api.admin.SnapshotStatus;
import dev.cistern.api.admin.StoreState;
import dev.cistern.api.admin.StoreStatus;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Completion;

/** The base of the commands whose first argument is a store's name. */
public abstract class StoreCommand extends CdcCommand {
    @Argument(index = 0, name = "name", description = "The store's name", required = true)
    @Completion(WordCompleter.StoreNames.class)
    protected String name = "";

    /** Waits for the store to start and prints its state. The command fails if the store has failed. */
    protected void printOutcome() throws InterruptedException {
        StoreStatus status = awaitStarted(() -> admin.status(name), StoreStatus::state);
        printResult(status.state() == StoreState.FAILED, status, summarize(status));
    }

    /** Like {@link #printOutcome}, but the command succeeds even if the store has failed. */
    protected void printOutcomeWithoutFailing() throws InterruptedException {
        StoreStatus status = awaitStarted(() -> admin.status(name), StoreStatus::state);
        print(status, summarize(status));
    }

    private String summarize(StoreStatus status) {
        SnapshotStatus snapshot = status.snapshot();
        boolean snapshotting = status.state() == StoreState.RUNNING
                && snapshot != null
                && snapshot.state() == SnapshotStatus.State.RUNNING;
        String state = name + " is " + status.state() + (snapshotting ? ", and its snapshot has started" : "");
        return describeState(state, status.error(), status.warnings());
    }
}
