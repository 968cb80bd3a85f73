package dev.cistern.shell;

import dev.cistern.api.admin.SnapshotStatus;
import dev.cistern.api.admin.StoreState;
import dev.cistern.api.admin.StoreStatus;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Completion;

/** A command on one store. */
public abstract class StoreCommand extends CdcCommand {
    @Argument(index = 0, name = "name", description = "The store", required = true)
    @Completion(StoreNames.class)
    protected String name = "";

    protected void printOutcome() throws InterruptedException {
        printOutcome(true);
    }

    /** The flag says whether the command fails if the store has. */
    protected void printOutcome(boolean mustRun) throws InterruptedException {
        StoreStatus status = settled(() -> admin.status(name), StoreStatus::state);
        SnapshotStatus snapshot = status.snapshot();
        boolean copying = status.state() == StoreState.RUNNING
                && snapshot != null
                && snapshot.state() == SnapshotStatus.State.RUNNING;
        printState(
                mustRun && status.state() == StoreState.FAILED,
                status,
                name + " is " + status.state() + (copying ? ", and is copying existing rows" : ""),
                status.error(),
                status.warnings());
    }
}
