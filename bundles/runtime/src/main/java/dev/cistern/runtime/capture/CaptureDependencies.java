package dev.cistern.runtime.capture;

import dev.cistern.api.cluster.Leadership;
import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.reader.ReaderProvider;
import dev.cistern.api.reader.Source;
import dev.cistern.api.rows.KeptRows;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.transaction.TransactionEngine;
import dev.cistern.runtime.config.KeepSetting;
import dev.cistern.runtime.config.SnapshotPolicy;
import dev.cistern.runtime.config.StoreFiles;

/** Everything that a capture is built from. When any component changes, the capture is restarted. */
public record CaptureDependencies(
        StoreFiles files,
        CaptureSettings settings,
        Source source,
        FilterRules rules,
        KeepSetting keep,
        SnapshotPolicy.Auto autoSnapshots,
        ReaderProvider reader,
        FilterEngine filterEngine,
        TransactionEngine transactionEngine,
        ChangeLog log,
        KeptRows rows,
        Leadership leadership) {}
