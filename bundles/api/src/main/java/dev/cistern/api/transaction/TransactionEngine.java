package dev.cistern.api.transaction;

import java.nio.file.Path;
import org.osgi.annotation.versioning.ProviderType;

/** The service that creates transaction managers, all of which share one memory budget. Thread-safe. */
@ProviderType
public interface TransactionEngine {
    /** Creates an empty manager. It overwrites {@code spillFile} when it needs to spill, and deletes it on close. */
    TransactionManager open(Path spillFile);
}
