package dev.cistern.api.snapshot;

import dev.cistern.api.model.Position;
import dev.cistern.api.model.TransactionInfo;
import org.osgi.annotation.versioning.ConsumerType;

/** The transactions that were visible at some moment. A source logs a commit a little before it shows it. */
@FunctionalInterface
@ConsumerType
public interface View {
    /** Whether a transaction that the reader has committed, with this position, was visible. In doubt, it was not. */
    boolean shows(TransactionInfo transaction, Position after);
}
