package dev.cistern.api.admin;

/**
 * The totals that a store has captured for one table, including records that retention has since removed.
 *
 * @param name the table's name as filters spell it
 * @param reads the number of rows that snapshots have stored
 * @param others the number of records without a row, such as DDL
 * @param lastTime the commit time of the table's latest record
 */
public record TableCounts(
        String name, long inserts, long updates, long deletes, long reads, long others, long bytes, String lastTime) {}
