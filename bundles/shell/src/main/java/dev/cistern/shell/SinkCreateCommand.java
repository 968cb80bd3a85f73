package dev.cistern.shell;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Creates a sink. */
@Service
@Parsing(OptionsFirst.class)
@Command(scope = "cdc", name = "sink-create", description = "Creates a sink and starts it")
public final class SinkCreateCommand extends SinkCommand {
    @Argument(index = 1, name = "store", description = "The store whose records the sink delivers", required = true)
    @Completion(StoreNames.class)
    private String store = "";

    @Argument(
            index = 2,
            name = "url",
            description = "The target, such as kafka://host:9092 or jdbc:postgresql://host/db",
            required = true)
    private String url = "";

    @Argument(
            index = 3,
            name = "settings",
            description = "Settings as key=value, such as format=canal-json include=shop.*",
            multiValued = true)
    private List<String> settings = List.of();

    @Override
    protected void run() throws InterruptedException {
        Map<String, String> all = new LinkedHashMap<>();
        all.put("store", store);
        all.put("url", url);
        all.putAll(parseSettings(settings));
        admin.sinks().create(name, all);
        printOutcome();
    }
}
