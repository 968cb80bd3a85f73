package dev.cistern.runtime.sink;

import dev.cistern.api.cluster.Leadership;
import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.format.RecordFormat;
import dev.cistern.api.sink.SinkProvider;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.runtime.config.SinkConfig;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a delivery is built from. When any component changes, the delivery is restarted.
 *
 * @param filter null if the sink delivers every table and column
 */
record DeliveryDependencies(
        SinkConfig config,
        SinkProvider provider,
        RecordFormat format,
        @Nullable FilterEngine filter,
        ChangeLog log,
        Leadership leadership) {}
