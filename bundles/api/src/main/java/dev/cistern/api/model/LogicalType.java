package dev.cistern.api.model;

/** What a cell's bytes mean, whatever the source. The names are stored in logs. */
public enum LogicalType {
    /** The integer 0 or 1. */
    BOOLEAN,
    /** Two's complement, least significant byte first, in as few bytes as hold it; none for zero. */
    INTEGER,
    /** An {@link #INTEGER} whose 64 bits are read as unsigned. */
    UNSIGNED,
    /** A bit field of up to 64 bits, as an {@link #UNSIGNED}. */
    BITS,
    /** IEEE 754 in four bytes, least significant first. */
    FLOAT,
    /** IEEE 754 in eight bytes, least significant first. */
    DOUBLE,
    /** ASCII digits with the value's scale and no exponent, or {@code NaN}, {@code Infinity} or {@code -Infinity}. */
    DECIMAL,
    /** UTF-8. Also the server's text for any type that has no other place here. */
    TEXT,
    /** The label, in UTF-8. */
    ENUM,
    /** The labels joined by commas, in UTF-8. */
    SET,
    /** The document, in UTF-8. */
    JSON,
    /** The document, in UTF-8. */
    XML,
    /** The bytes. */
    BINARY,
    /** A four-byte SRID, then WKB. */
    GEOMETRY,
    /** A {@link Temporal}'s date fields. */
    DATE,
    /** A {@link Temporal}'s time fields: a time of day, or a signed span of up to 1023 hours. */
    TIME,
    /** A {@link Temporal} with no zone. */
    DATETIME,
    /** A {@link Temporal} in UTC. */
    INSTANT,
    /**
     * A byte with the number of dimensions, then a cell per element of the first. With 0 dimensions the rest is the
     * server's text, for an array that a list cannot express.
     */
    ARRAY
}
