package dev.cistern.client;

import org.jspecify.annotations.Nullable;

/** A failure that trying again does not cure. Its message names the cause and the remedy. */
public class ClientException extends RuntimeException {
    private final int status;

    ClientException(int status, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.status = status;
    }

    /** Cistern's HTTP status, such as 410 if retention has removed the next record; 0 if it gave none. */
    public int status() {
        return status;
    }
}
