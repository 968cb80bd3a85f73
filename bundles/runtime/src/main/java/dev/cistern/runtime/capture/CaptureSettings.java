package dev.cistern.runtime.capture;

import dev.cistern.api.reader.Source;
import dev.cistern.runtime.config.SnapshotPolicy;

/** The parts of a store's settings that a running capture asks for when it needs them. Any thread may call it. */
public interface CaptureSettings {
    /** The latest policy. A new rate or chunk size applies without a new connection. */
    SnapshotPolicy snapshotPolicy();

    /** Records durably that the log is about to create something in a source, such as a replication slot. */
    void claim(String logId, Source source);
}
