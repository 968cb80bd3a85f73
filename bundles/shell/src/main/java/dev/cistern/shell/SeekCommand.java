package dev.cistern.shell;

import java.util.Map;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.apache.karaf.shell.support.completers.StringsCompleter;

/** Moves a consumer. */
@Service
@Parsing(OptionsFirst.class)
@Command(scope = "cdc", name = "seek", description = "Moves a consumer or a sink, or makes a consumer")
public final class SeekCommand extends StoreCommand {
    @Argument(index = 1, name = "consumer", description = "Its id; for a sink, sink:NAME", required = true)
    @Completion(ConsumerIds.class)
    private String consumer = "";

    @Argument(
            index = 2,
            name = "to",
            description = "An offset, earliest, latest, or a time such as 2026-03-01T10:00:00Z")
    @Completion(
            value = StringsCompleter.class,
            values = {"earliest", "latest"})
    private String place = "";

    @Option(name = "--forget", description = "Forget the consumer instead, so that retention no longer waits for it")
    private boolean forget;

    @Override
    protected void run() {
        if (forget) {
            admin.deleteConsumer(name, consumer);
            print(Map.of("id", consumer), consumer + " is forgotten");
        } else {
            long offset = admin.seek(name, consumer, place, null);
            print(Map.of("offset", offset), consumer + " is at offset " + offset);
        }
    }
}
