package dev.cistern.api;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * A failure whose message tells the user what went wrong (the reason) and what to do about it (the remedy). The message
 * is shown in statuses and HTTP responses, so it must never contain a secret. Code decides by {@link #kind()} or by
 * subclass, never by the text.
 */
public class CisternException extends RuntimeException {
    /** The category of a failure, which tells the caller what to do next. */
    public enum Kind {
        /** The input is wrong; nothing was changed. */
        INVALID,
        /** The requested store, sink, consumer or other object does not exist. */
        NOT_FOUND,
        /** The request contradicts the current state. */
        CONFLICT,
        /** The failure may clear by itself, so the operation should be retried. */
        TRANSIENT,
        /** An operator must intervene before a retry can succeed. */
        FATAL
    }

    private final Kind kind;
    private final String reason;
    private final String remedy;

    /**
     * Joins the reason and the remedy into one message, adding the full stops.
     *
     * @param reason what went wrong, as a sentence
     * @param remedy what the user should do, as a sentence without its full stop
     */
    protected CisternException(Kind kind, String reason, String remedy) {
        super(reason + (reason.endsWith(".") ? " " : ". ") + remedy + (remedy.endsWith("?") ? "" : "."));
        this.kind = kind;
        this.reason = reason;
        this.remedy = remedy;
    }

    public static CisternException invalid(String reason, String remedy) {
        return new CisternException(Kind.INVALID, reason, remedy);
    }

    public static CisternException notFound(String reason, String remedy) {
        return new CisternException(Kind.NOT_FOUND, reason, remedy);
    }

    public static CisternException conflict(String reason, String remedy) {
        return new CisternException(Kind.CONFLICT, reason, remedy);
    }

    /** Creates a failure of kind {@code TRANSIENT}. A store or sink that meets one reconnects with backoff. */
    public static CisternException retry(String reason, String remedy) {
        return new CisternException(Kind.TRANSIENT, reason, remedy);
    }

    /** Creates a failure of kind {@code FATAL}. A store or sink that meets one fails until it is started again. */
    public static CisternException fatal(String reason, String remedy) {
        return new CisternException(Kind.FATAL, reason, remedy);
    }

    /** Returns the failure itself if it is a {@code CisternException}, and otherwise wraps it in a fatal one. */
    public static CisternException of(Throwable failure) {
        if (failure instanceof CisternException cisternFailure) {
            return cisternFailure;
        }
        String remedy = failure instanceof OutOfMemoryError
                ? "Raise JAVA_MAX_MEM and restart Cistern"
                : "Report it as a bug, with the stack trace from data/log/karaf.log";
        return fatal("Unexpected " + failure, remedy).because(failure);
    }

    /** Returns a failure and its causes, outermost first. */
    public static List<Throwable> chainOf(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).toList();
    }

    /** Returns the innermost cause of a failure, or the failure itself if it has no cause. */
    public static Throwable rootOf(Throwable failure) {
        List<Throwable> chain = chainOf(failure);
        return chain.get(chain.size() - 1);
    }

    /** Sets the cause, whose stack trace goes to the container's log, and returns this exception. Call it only once. */
    public CisternException because(Throwable cause) {
        initCause(cause);
        return this;
    }

    /** Returns a copy whose reason is prefixed with a location, such as a log position or a file name. */
    public CisternException at(String location) {
        return new CisternException(kind, location + ": " + reason, remedy).because(this);
    }

    /** Returns a copy that also offers an alternative remedy. */
    public CisternException orElse(String otherRemedy) {
        return new CisternException(kind, reason, remedy + "; or " + otherRemedy).because(this);
    }

    /** Returns a copy of another kind, for a caller that must handle the same failure differently. */
    public CisternException as(Kind other) {
        return new CisternException(other, reason, remedy).because(this);
    }

    public String reason() {
        return reason;
    }

    public String remedy() {
        return remedy;
    }

    public Kind kind() {
        return kind;
    }
}
