package dev.cistern.api.storage;

/** The order in which a search returns records. */
public enum Order {
    OLDEST_FIRST,
    NEWEST_FIRST
}
