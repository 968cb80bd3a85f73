package dev.cistern.shell;

import java.util.List;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Shows open transactions. */
@Service
@Parsing(OptionsFirst.class)
@Command(
        scope = "cdc",
        name = "transactions",
        description = "Lists the source transactions that are buffered until they commit, oldest first")
public final class TransactionsCommand extends StoreCommand {
    @Override
    protected void run() {
        printList(
                admin.openTransactions(name),
                List.of("Transaction", "State", "Changes", "Size", "Began at"),
                open -> List.of(
                        open.id(),
                        open.prepared() ? "prepared" : "open",
                        open.changes(),
                        Terminal.size(open.bytes()),
                        open.start()));
    }
}
