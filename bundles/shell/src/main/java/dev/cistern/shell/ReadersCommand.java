package dev.cistern.shell;

import dev.cistern.api.admin.ReaderStatus;
import java.util.List;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Lists readers. */
@Service
@Command(scope = "cdc", name = "readers", description = "Lists the readers that are installed or could be")
public final class ReadersCommand extends CdcCommand {
    @Override
    protected void run() {
        List<ReaderStatus> readers = admin.readers();
        if (json) {
            Terminal.printJson(readers);
            return;
        }
        Terminal.printTable(
                List.of("Reader", "Schemes", "State", "Feature", "Reads"),
                readers.stream()
                        .map(reader -> List.of(
                                reader.name(),
                                String.join(", ", reader.schemes()),
                                reader.installed() ? "installed" : "available",
                                Terminal.text(reader.feature()),
                                reader.description())));
    }
}
