package dev.cistern.api.admin;

/**
 * What a store has taken in of one table, including what retention has removed since.
 *
 * @param name as filters spell it
 * @param others records without a row, such as DDL
 * @param lastTime the commit time of its latest record
 */
public record TableCounts(
        String name, long inserts, long updates, long deletes, long others, long bytes, String lastTime) {}
