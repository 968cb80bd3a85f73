package dev.cistern.shell;

import dev.cistern.api.admin.RecordStream;
import dev.cistern.api.admin.RowsRequest;
import dev.cistern.api.filter.FilterRules;
import java.util.List;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Reference;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.apache.karaf.shell.api.console.Session;
import org.jspecify.annotations.Nullable;

/** Prints kept rows. */
@Service
@Parsing(OptionsFirst.class)
@Command(
        scope = "cdc",
        name = "rows",
        description = "Prints the rows of kept tables as JSON lines, and then the offset that follows them")
public final class RowsCommand extends StoreCommand {
    @Argument(
            index = 1,
            name = "tables",
            multiValued = true,
            description = "Patterns of the tables to print, such as shop.orders; by default all kept tables")
    private List<String> tables = List.of();

    @Option(name = "--exclude", description = "Leave out the tables that match these patterns")
    private @Nullable String exclude;

    @Option(name = "--key", description = "Print only the row with this key, such as 4711 or '{\"id\":4711}'")
    private @Nullable String key;

    @Option(name = "--at", description = "Print the rows as they were just before this offset or commit time")
    private @Nullable String at;

    @Option(
            name = "--format",
            description =
                    "json (the default), debezium-json, debezium-json-schema, debezium-json-readable or canal-json")
    private @Nullable String format;

    @Reference
    private Session session;

    @Override
    protected void run() throws InterruptedException {
        try (RecordStream stream = admin.readRows(
                name,
                new RowsRequest(
                        FilterRules.ofTables(String.join(",", tables), exclude), key, at, format, null, false))) {
            if (RecordPrinter.print(stream, session)) {
                Terminal.print("{\"op\":\"end\",\"nextOffset\":" + stream.nextOffset() + "}");
            }
        }
    }
}
