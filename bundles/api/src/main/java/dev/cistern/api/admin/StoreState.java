package dev.cistern.api.admin;

/** What a store's capture or a sink is doing. A store's log is readable in every state, if storage is present. */
public enum StoreState {
    /** Connecting. */
    STARTING,
    /** Its position is durable: every transaction that commits from now on will be captured. */
    RUNNING,
    /** A fault that may pass. It backs off and never gives up. */
    RETRYING,
    /** A bundle is missing. */
    WAITING,
    /** A person must act. */
    FAILED,
    /** By an administrator. */
    STOPPED
}
