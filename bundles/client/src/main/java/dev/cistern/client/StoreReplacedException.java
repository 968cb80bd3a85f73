package dev.cistern.client;

/** The store was deleted and made anew. Offsets mean nothing in its new log, and changes in between are missing. */
public final class StoreReplacedException extends ClientException {
    StoreReplacedException(int status, String message) {
        super(status, message, null);
    }
}
