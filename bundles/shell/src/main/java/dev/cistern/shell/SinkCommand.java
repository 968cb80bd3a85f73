package dev.cistern.shell;

import dev.cistern.api.admin.SinkStatus;
import dev.cistern.api.admin.StoreState;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Completion;

/** A command on one sink. */
public abstract class SinkCommand extends CdcCommand {
    @Argument(index = 0, name = "name", description = "The sink", required = true)
    @Completion(SinkNames.class)
    protected String name = "";

    protected void printOutcome() throws InterruptedException {
        SinkStatus status = settled(() -> admin.sinks().status(name), SinkStatus::state);
        printState(
                status.state() == StoreState.FAILED,
                status,
                name + " is " + status.state(),
                status.error(),
                status.warnings());
    }
}
