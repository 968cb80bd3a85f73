package dev.cistern.api.model;

/** Defines how a cell's bytes are encoded, independently of the source. The constants' names are stored in logs. */
public enum LogicalType {
    /** The integer 0 or 1. */
    BOOLEAN,
    /** Two's complement, least significant byte first, in as few bytes as possible; zero takes no bytes. */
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
    /** UTF-8. Any source type without a logical type of its own is also stored this way, as the server's text. */
    TEXT,
    /** The label, in UTF-8. */
    ENUM,
    /** The labels joined by commas, in UTF-8. */
    SET,
    /** The document, in UTF-8. */
    JSON,
    /** The document, in UTF-8. */
    XML,
    /** Raw bytes. */
    BINARY,
    /** A four-byte SRID, then WKB. */
    GEOMETRY,
    /** A {@link Temporal}'s date fields. */
    DATE,
    /** A {@link Temporal}'s time fields: a time of day, or a signed span of up to 1023 hours. */
    TIME,
    /** A {@link Temporal} without a time zone. */
    DATETIME,
    /** A {@link Temporal} in UTC. */
    INSTANT,
    /**
     * A byte with the number of dimensions, then one cell per element of the first dimension. For an array that a list
     * cannot express, the byte is 0 and the server's text follows.
     */
    ARRAY
}
