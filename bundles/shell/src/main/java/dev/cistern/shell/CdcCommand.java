package dev.cistern.shell;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.Administration;
import org.apache.karaf.shell.api.action.Action;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Reference;
import org.apache.karaf.shell.support.CommandException;
import org.jspecify.annotations.Nullable;

/** What all commands share: the service, {@code --json}, and failures shown as their message alone. */
public abstract class CdcCommand implements Action {
    @Reference
    protected Administration admin;

    @Option(name = "--json", description = "Print JSON")
    protected boolean json;

    @Override
    public final @Nullable Object execute() throws CommandException {
        try {
            run();
        } catch (CisternException e) {
            throw new Refusal(e);
        } catch (InterruptedException e) {
            // Ctrl-C, which is how a tail ends.
            System.out.println();
        }
        return null;
    }

    protected abstract void run() throws InterruptedException;

    private static final class Refusal extends CommandException {
        Refusal(CisternException cause) {
            super(Terminal.harmless(String.valueOf(cause.getMessage())));
        }
    }
}
