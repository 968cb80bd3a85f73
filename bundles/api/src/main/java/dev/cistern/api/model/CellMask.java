package dev.cistern.api.model;

import org.osgi.annotation.versioning.ProviderType;

/** Replaces the values of some columns while a row is encoded, so that the originals are never buffered. Thread-safe. */
@ProviderType
public interface CellMask {
    /** Returns the number of cells in one row image. */
    int columnCount();

    boolean covers(int column);

    /** Returns the bytes to store for a covered column. {@code value} has one cell, which is neither null nor absent. */
    byte[] replacement(int column, Row value);
}
