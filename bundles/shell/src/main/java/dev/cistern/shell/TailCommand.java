package dev.cistern.shell;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.ReadRequest;
import dev.cistern.api.admin.RecordQuery;
import dev.cistern.api.admin.RecordStream;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.storage.Order;
import java.time.Duration;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.jspecify.annotations.Nullable;

/** Prints records. */
@Service
@Parsing(OptionsFirst.class)
@Command(scope = "cdc", name = "tail", description = "Prints a store's records as JSON lines; by default the last ten")
public final class TailCommand extends QueryCommand {
    private static final long DEFAULT_RECORD_COUNT = 10;

    @Option(name = "-f", aliases = "--follow", description = "Keep printing new records until Ctrl-C")
    private boolean follow;

    @Option(name = "--desc", description = "Print the newest record first")
    private boolean descending;

    @Option(
            name = "-n",
            aliases = "--limit",
            description = "Print at most this many records; without --from or --since, the most recent ones")
    private @Nullable Long limit;

    @Option(
            name = "--format",
            description =
                    "json (the default), debezium-json, debezium-json-schema, debezium-json-readable or canal-json")
    private @Nullable String format;

    @Override
    protected void run() throws InterruptedException {
        if (limit != null && limit < 0) {
            throw CisternException.invalid("The limit cannot be negative", "Give a number of 0 or more");
        }
        boolean fromEnd = from == null && since == null && (tx == null || limit != null);
        long count = requireNonNullElse(limit, fromEnd ? DEFAULT_RECORD_COUNT : Long.MAX_VALUE);
        ReadRequest request = fromEnd && !descending
                ? new ReadRequest(
                        query().startingAt(startOfLast(count)),
                        Order.OLDEST_FIRST,
                        null,
                        Long.MAX_VALUE,
                        format,
                        follow,
                        null)
                : new ReadRequest(
                        query(),
                        descending ? Order.NEWEST_FIRST : Order.OLDEST_FIRST,
                        null,
                        count,
                        format,
                        follow,
                        null);
        try (RecordStream stream = admin.read(name, request)) {
            RecordPrinter.print(stream, session);
        }
    }

    /** The offset of the first of the last records: of those that a search matches, or else of all. */
    private long startOfLast(long count) throws InterruptedException {
        RecordQuery counted = query().isSearch()
                ? query()
                : new RecordQuery(null, null, until, FilterRules.EVERYTHING, null, null, null);
        try (RecordStream last =
                admin.read(name, new ReadRequest(counted, Order.NEWEST_FIRST, null, count, null, false, null))) {
            ByteWriter discarded = new ByteWriter();
            boolean more = true;
            while (more) {
                more = last.read(discarded.clear(), Duration.ofSeconds(1));
            }
            return last.nextOffset();
        }
    }
}
