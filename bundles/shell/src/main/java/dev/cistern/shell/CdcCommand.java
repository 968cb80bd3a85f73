package dev.cistern.shell;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.Administration;
import java.util.List;
import java.util.function.Function;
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

    protected void print(Object asJson, String asText) {
        if (json) {
            Terminal.printJson(asJson);
        } else {
            Terminal.print(asText);
        }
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

    private static final class Refusal extends CommandException {
        Refusal(CisternException cause) {
            super(Terminal.harmless(String.valueOf(cause.getMessage())));
        }
    }
}
