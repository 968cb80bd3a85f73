package dev.cistern.reader.postgres.snapshot;

import java.util.List;

/**
 * What a reader has asked the server for.
 *
 * @param version the server's major one
 */
public record StreamOptions(String database, List<String> publications, int version) {}
