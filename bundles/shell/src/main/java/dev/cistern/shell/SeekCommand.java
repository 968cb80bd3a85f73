package dev.cistern.shell;

import java.util.Map;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.apache.karaf.shell.support.completers.StringsCompleter;

/** Sets or deletes a consumer's offset. */
@Service
@Parsing(OptionsFirst.class)
@Command(
        scope = "cdc",
        name = "seek",
        description = "Moves a consumer or a sink to an offset or a time; creates the consumer if it is new")
public final class SeekCommand extends StoreCommand {
    @Argument(index = 1, name = "consumer", description = "The consumer's id, or sink:NAME for a sink", required = true)
    @Completion(ConsumerIds.class)
    private String consumer = "";

    @Argument(
            index = 2,
            name = "to",
            description = "An offset, earliest, latest, or a time such as 2026-03-01T10:00:00Z")
    @Completion(
            value = StringsCompleter.class,
            values = {"earliest", "latest"})
    private String target = "";

    @Option(name = "--forget", description = "Delete the consumer instead, so that retention no longer waits for it")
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
