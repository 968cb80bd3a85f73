package dev.cistern.connect;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.ConnectorTransactionBoundaries;
import org.apache.kafka.connect.source.ExactlyOnceSupport;
import org.apache.kafka.connect.source.SourceConnector;
import org.jspecify.annotations.Nullable;

/** Reads a Cistern store, and produces the records of Debezium's connector for the store's source. It has one task, since the log has one order. */
public final class CisternSourceConnector extends SourceConnector {
    static final String VERSION =
            requireNonNullElse(CisternSourceConnector.class.getPackage().getImplementationVersion(), "unknown");

    private Map<String, String> properties = Map.of();

    @Override
    public String version() {
        return VERSION;
    }

    @Override
    public ConfigDef config() {
        return ConnectorSettings.DEFINITION;
    }

    @Override
    public Config validate(Map<String, String> given) {
        List<ConfigValue> values = new ArrayList<>(super.validate(given).configValues());
        ConnectorSettings.refusalsOf(given)
                .forEach((key, refusal) -> values.add(new ConfigValue(key, null, List.of(), List.of(refusal))));
        return new Config(values);
    }

    @Override
    public void start(Map<String, String> given) {
        properties = given;
    }

    @Override
    public Class<? extends Task> taskClass() {
        return CisternSourceTask.class;
    }

    @Override
    public List<Map<String, String>> taskConfigs(int maxTasks) {
        return List.of(properties);
    }

    @Override
    public ExactlyOnceSupport exactlyOnceSupport(Map<String, String> given) {
        return ExactlyOnceSupport.SUPPORTED;
    }

    @Override
    public ConnectorTransactionBoundaries canDefineTransactionBoundaries(Map<String, String> given) {
        return ConnectorTransactionBoundaries.SUPPORTED;
    }

    /** Refuses an offset that the store's log does not have, and moves the connector's consumer to any other, or after a reset to {@code from}. */
    @Override
    public boolean alterOffsets(Map<String, String> given, Map<Map<String, ?>, @Nullable Map<String, ?>> offsets) {
        ConnectorSettings settings = new ConnectorSettings(given);
        StoreSession session = new StoreSession(settings);
        Map<String, String> partition = SourcePosition.partitionOf(settings.store());
        offsets.forEach((key, offset) -> {
            if (offset != null && !key.equals(partition)) {
                throw new ConnectException("The connector's only partition is " + partition + ".");
            }
        });
        Map<String, ?> offset = offsets.get(partition);
        try {
            SourcePosition position = offset == null ? session.configuredStart() : SourcePosition.of(offset);
            session.openAt(position).close();
            session.hold(position);
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new ConnectException(e);
        }
    }

    @Override
    public void stop() {}
}
