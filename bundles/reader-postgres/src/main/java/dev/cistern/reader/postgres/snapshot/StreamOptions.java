package dev.cistern.reader.postgres.snapshot;

import java.util.List;

/**
 * The database and publications that the reader streams. Snapshots must read the same rows and columns.
 *
 * @param version the server's major version
 */
public record StreamOptions(String database, List<String> publications, int version) {}
