package dev.cistern.api.snapshot;

import dev.cistern.api.model.Position;
import dev.cistern.api.model.TransactionInfo;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * The set of transactions that were visible to queries at one moment. A source writes a commit to its log slightly
 * before the commit becomes visible, so a captured transaction may still be missing from a later read.
 */
@FunctionalInterface
@ConsumerType
public interface View {
    /**
     * Returns whether a transaction that the reader has committed was visible. Return false if that is uncertain. The
     * runtime holds up capture during the call, so the method must not block.
     *
     * @param after the position that the reader committed with the transaction
     */
    boolean shows(TransactionInfo transaction, Position after);
}
