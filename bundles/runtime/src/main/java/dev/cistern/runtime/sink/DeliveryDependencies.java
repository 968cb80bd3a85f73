package dev.cistern.runtime.sink;

import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.format.RecordFormat;
import dev.cistern.api.sink.SinkProvider;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.runtime.config.SinkConfig;
import org.jspecify.annotations.Nullable;

/**
 * All that a delivery is made of. When any of it changes, the delivery is made anew.
 *
 * @param filter null if the sink takes every table
 */
record DeliveryDependencies(
        SinkConfig config,
        SinkProvider provider,
        RecordFormat format,
        @Nullable FilterEngine filter,
        ChangeLog log) {}
