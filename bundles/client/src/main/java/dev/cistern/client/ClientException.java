package dev.cistern.client;

import org.jspecify.annotations.Nullable;

/** A failure that retrying cannot fix. The message gives the cause and the remedy. */
public class ClientException extends RuntimeException {
    private final int status;

    ClientException(int status, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.status = status;
    }

    /** The HTTP status, such as 410 if retention has removed the next record; 0 if the failure has no status. */
    public int status() {
        return status;
    }
}
