package dev.cistern.shell;

import dev.cistern.api.admin.SinkStatus;
import dev.cistern.api.admin.StoreState;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Completion;

/** The base of the commands whose first argument is a sink's name. */
public abstract class SinkCommand extends CdcCommand {
    @Argument(index = 0, name = "name", description = "The sink's name", required = true)
    @Completion(WordCompleter.SinkNames.class)
    protected String name = "";

    /** Waits for the sink to start and prints its state. The command fails if the sink has failed. */
    protected void printOutcome() throws InterruptedException {
        SinkStatus status = awaitStarted(() -> admin.sinks().status(name), SinkStatus::state);
        String text = describeState(name + " is " + status.state(), status.error(), status.warnings());
        printResult(status.state() == StoreState.FAILED, status, text);
    }
}
