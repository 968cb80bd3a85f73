package dev.cistern.shell;

import java.util.List;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Shows the number of stored changes per table. */
@Service
@Parsing(OptionsFirst.class)
@Command(scope = "cdc", name = "tables", description = "Shows the number of stored changes per table")
public final class TablesCommand extends StoreCommand {
    @Override
    protected void run() {
        printList(
                admin.tableCounts(name),
                List.of("Table", "Inserts", "Updates", "Deletes", "Others", "Size", "Last change"),
                table -> List.of(
                        table.name(),
                        table.inserts(),
                        table.updates(),
                        table.deletes(),
                        table.others(),
                        Terminal.size(table.bytes()),
                        table.lastTime()));
    }
}
