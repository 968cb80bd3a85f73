package dev.cistern.shell;

import java.util.List;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Lists readers. */
@Service
@Parsing(OptionsFirst.class)
@Command(scope = "cdc", name = "readers", description = "Lists the installed and the available readers")
public final class ReadersCommand extends CdcCommand {
    @Override
    protected void run() {
        printList(
                admin.readers(),
                List.of("Reader", "Schemes", "State", "Feature", "Reads"),
                reader -> List.of(
                        reader.name(),
                        String.join(", ", reader.schemes()),
                        reader.installed() ? "installed" : reader.stopped() ? "stopped" : "available",
                        Terminal.text(reader.feature()),
                        reader.description()));
    }
}
