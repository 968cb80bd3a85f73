package dev.cistern.shell;

import java.util.List;
import java.util.Map;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Deletes a store. */
@Service
@Parsing(OptionsFirst.class)
@Command(
        scope = "cdc",
        name = "delete",
        description = "Deletes a store; its log stays readable unless you give --purge")
public final class DeleteCommand extends StoreCommand {
    @Option(name = "--purge", description = "Also delete the log and the consumers' offsets")
    private boolean purge;

    @Override
    protected void run() {
        List<String> warnings = admin.delete(name, purge);
        if (json) {
            Terminal.printJson(Map.of("warnings", warnings));
            return;
        }
        boolean logKept = admin.stores().stream().anyMatch(store -> store.name().equals(name));
        Terminal.print(name + " is deleted"
                + (logKept ? ". Its log stays readable until cdc:delete --purge " + name : ", with its log"));
        warnings.forEach(warning -> Terminal.print("Warning: " + warning));
    }
}
