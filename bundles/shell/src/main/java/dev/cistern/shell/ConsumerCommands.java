package dev.cistern.shell;

import dev.cistern.api.admin.ConsumerStatus;
import dev.cistern.api.admin.StoreStatus;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.apache.karaf.shell.support.completers.StringsCompleter;
import org.jspecify.annotations.Nullable;

/** The commands that list and move consumers. */
public final class ConsumerCommands {
    private ConsumerCommands() {}

    /** Lists consumers and their lag. */
    @Service
    @Parsing(OptionsFirst.class)
    @Command(scope = "cdc", name = "consumers", description = "Lists consumers with their offsets and lag")
    public static final class ConsumersCommand extends CdcCommand {
        /** One output row. The component names are the fields of the JSON output. */
        public record Line(
                String store,
                String id,
                long offset,
                long lag,
                @Nullable Long lagMillis,
                boolean overtaken) {
            Line(String store, ConsumerStatus status) {
                this(store, status.id(), status.offset(), status.lag(), status.lagMillis(), status.overtaken());
            }
        }

        @Argument(index = 0, name = "name", description = "The store's name; by default all stores")
        @Completion(WordCompleter.StoreNames.class)
        private @Nullable String name;

        @Override
        protected void run() {
            Stream<String> stores = name != null
                    ? Stream.of(name)
                    : admin.stores().stream()
                            .filter(store -> store.logId() != null)
                            .map(StoreStatus::name);
            Stream<Line> lines =
                    stores.flatMap(store -> admin.consumers(store).stream().map(status -> new Line(store, status)));
            printList(
                    lines.toList(),
                    List.of("Store", "Consumer", "Offset", "Records behind", "Time behind"),
                    line -> List.of(
                            line.store,
                            line.id,
                            line.offset,
                            line.lag,
                            line.overtaken ? "overtaken by retention" : Terminal.lag(line.lagMillis)));
        }
    }

    /** Sets or deletes a consumer's offset. */
    @Service
    @Parsing(OptionsFirst.class)
    @Command(
            scope = "cdc",
            name = "seek",
            description = "Moves a consumer or a sink to an offset or a time; creates the consumer if it is new")
    public static final class SeekCommand extends StoreCommand {
        @Argument(
                index = 1,
                name = "consumer",
                description = "The consumer's id, or sink:NAME for a sink",
                required = true)
        @Completion(WordCompleter.ConsumerIds.class)
        private String consumer = "";

        @Argument(
                index = 2,
                name = "to",
                description = "An offset, earliest, latest, or a time such as 2026-03-01T10:00:00Z")
        @Completion(
                value = StringsCompleter.class,
                values = {"earliest", "latest"})
        private String target = "";

        @Option(
                name = "--forget",
                description = "Delete the consumer instead, so that retention no longer waits for it")
        private boolean forget;

        @Override
        protected void run() {
            if (forget) {
                admin.deleteConsumer(name, consumer);
                print(Map.of("id", consumer), consumer + " is forgotten");
            } else {
                long offset = admin.seek(name, consumer, target, null);
                print(Map.of("offset", offset), consumer + " is at offset " + offset);
            }
        }
    }
}
