package dev.cistern.shell;

import dev.cistern.api.admin.StoreStatus;
import java.util.List;
import java.util.stream.Stream;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.jspecify.annotations.Nullable;

/** Lists consumers and their lag. */
@Service
@Parsing(OptionsFirst.class)
@Command(scope = "cdc", name = "consumers", description = "Lists consumers with their offsets and lag")
public final class ConsumersCommand extends CdcCommand {
    /** One output row. The component names are the fields of the JSON output. */
    public record Line(
            String store,
            String id,
            long offset,
            long lag,
            @Nullable Long lagMillis,
            boolean overtaken) {}

    @Argument(index = 0, name = "name", description = "The store's name; by default all stores")
    @Completion(StoreNames.class)
    private @Nullable String name;

    @Override
    protected void run() {
        Stream<String> stores = name != null
                ? Stream.of(name)
                : admin.stores().stream().filter(store -> store.logId() != null).map(StoreStatus::name);
        List<Line> lines = stores.flatMap(store -> admin.consumers(store).stream()
                        .map(consumer -> new Line(
                                store,
                                consumer.id(),
                                consumer.offset(),
                                consumer.lag(),
                                consumer.lagMillis(),
                                consumer.overtaken())))
                .toList();
        printList(
                lines,
                List.of("Store", "Consumer", "Offset", "Records behind", "Time behind"),
                line -> List.of(
                        line.store,
                        line.id,
                        line.offset,
                        line.lag,
                        line.overtaken ? "overtaken by retention" : Terminal.lag(line.lagMillis)));
    }
}
