package dev.cistern.shell;

import dev.cistern.api.admin.SinkStatus;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Lists sinks. */
@Service
@Parsing(OptionsFirst.class)
@Command(scope = "cdc", name = "sinks", description = "Lists the sinks with their state and lag")
public final class SinksCommand extends CdcCommand {
    @Override
    protected void run() {
        List<SinkStatus> sinks = admin.sinks().list();
        printList(
                sinks,
                List.of("Sink", "Store", "State", "Next offset", "Records behind", "Time behind", "Target"),
                sink -> Arrays.asList(
                        sink.name(),
                        sink.store(),
                        sink.state(),
                        sink.nextOffset(),
                        sink.lag(),
                        Terminal.lag(sink.lagMillis()),
                        sink.settings().get("url")));
        for (SinkStatus sink : json ? List.<SinkStatus>of() : sinks) {
            Stream.concat(Stream.ofNullable(sink.error()), sink.warnings().stream())
                    .forEach(text -> Terminal.print(sink.name() + ": " + text));
        }
    }
}
