package dev.cistern.api.admin;

/**
 * The state of a store's capture or of a sink. A store's log is readable in every state, as long as the storage bundle
 * is running.
 */
public enum StoreState {
    /** Connecting to the source or the target. */
    STARTING,
    /** Connected. A store's position is durable, so every transaction that commits from now on will be captured. */
    RUNNING,
    /** A transient failure occurred. Retries continue with backoff and without limit. */
    RETRYING,
    /** A required bundle is missing. Work resumes when the bundle starts. */
    WAITING,
    /** A failure occurred that an operator must fix. */
    FAILED,
    /** Stopped by an administrator. */
    STOPPED
}
