package dev.cistern.connect;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.jspecify.annotations.Nullable;

/** The connector's one task. Connect calls all of its methods on one thread. */
public final class CisternSourceTask extends SourceTask {
    private @Nullable RecordBatches batches;

    @Override
    public String version() {
        return CisternSourceConnector.VERSION;
    }

    @Override
    public void start(Map<String, String> properties) {
        ConnectorSettings settings = new ConnectorSettings(properties);
        Map<String, String> partition = SourcePosition.partitionOf(settings.store());
        batches = new RecordBatches(
                settings,
                () -> Optional.ofNullable(context.offsetStorageReader().offset(partition))
                        .map(SourcePosition::of),
                context.transactionContext());
    }

    @Override
    public List<SourceRecord> poll() throws InterruptedException {
        return requireNonNull(batches).next();
    }

    @Override
    public void stop() {
        Optional.ofNullable(batches).ifPresent(RecordBatches::close);
    }
}
