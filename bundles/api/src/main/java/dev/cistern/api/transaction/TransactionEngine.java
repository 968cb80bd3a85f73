package dev.cistern.api.transaction;

import java.nio.file.Path;
import org.osgi.annotation.versioning.ProviderType;

/** The service that makes transaction managers. They all share one memory budget. */
@ProviderType
public interface TransactionEngine {
    /** An empty manager that spills to {@code spillFile}, which it replaces when needed and deletes at close. */
    TransactionManager open(Path spillFile);
}
