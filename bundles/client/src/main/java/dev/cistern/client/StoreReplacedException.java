package dev.cistern.client;

/**
 * The store was deleted and created again. The old offsets do not apply to its new log, and the changes made in between
 * are missing.
 */
public final class StoreReplacedException extends ClientException {
    StoreReplacedException(int status, String message) {
        super(status, message, null);
    }
}
