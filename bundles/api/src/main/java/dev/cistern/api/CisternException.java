package dev.cistern.api;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** A failure that tells a person what went wrong and what to do about it. Its text never holds a secret. */
public class CisternException extends RuntimeException {
    /** What a caller can do next. */
    public enum Kind {
        /** The input is wrong; nothing was changed. */
        INVALID,
        /** The named thing does not exist. */
        NOT_FOUND,
        /** The request contradicts the current state. */
        CONFLICT,
        /** The fault may pass by itself, so trying again makes sense. */
        TRANSIENT,
        /** A person must act before trying again. */
        FATAL
    }

    private final Kind kind;
    private final String reason;
    private final String remedy;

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

    public static CisternException retry(String reason, String remedy) {
        return new CisternException(Kind.TRANSIENT, reason, remedy);
    }

    public static CisternException fatal(String reason, String remedy) {
        return new CisternException(Kind.FATAL, reason, remedy);
    }

    /** Gives any failure a cause and a remedy. */
    public static CisternException of(Throwable failure) {
        if (failure instanceof CisternException known) {
            return known;
        }
        String remedy = failure instanceof OutOfMemoryError
                ? "Raise JAVA_MAX_MEM and restart Cistern"
                : "Report it as a bug, with the stack trace from data/log/karaf.log";
        return fatal("Unexpected " + failure, remedy).because(failure);
    }

    /** A failure and its causes, outermost first. */
    public static List<Throwable> chainOf(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).toList();
    }

    /** The innermost cause of a failure, which is the one that says what happened. */
    public static Throwable rootOf(Throwable failure) {
        List<Throwable> chain = chainOf(failure);
        return chain.get(chain.size() - 1);
    }

    /** Attaches the underlying failure, for the container's log. */
    public CisternException because(Throwable cause) {
        initCause(cause);
        return this;
    }

    /** The same failure, prefixed with where it happened, such as a log position or a file. */
    public CisternException at(String place) {
        return new CisternException(kind, place + ": " + reason, remedy).because(this);
    }

    /** The same failure, with one more way out. */
    public CisternException orElse(String otherRemedy) {
        return new CisternException(kind, reason, remedy + "; or " + otherRemedy).because(this);
    }

    /** The same failure, for a caller to whom it means something else. */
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
