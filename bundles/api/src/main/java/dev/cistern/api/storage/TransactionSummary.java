package dev.cistern.api.storage;

import java.util.List;

/**
 * The row changes of one stored transaction.
 *
 * @param tx the source's id of the transaction
 * @param time the commit time, in ISO 8601
 * @param offset the offset of its {@code begin} record
 * @param changes the number of its inserts, updates and deletes
 * @param tables the same by table, the most changed table first
 */
public record TransactionSummary(String tx, String time, long offset, long changes, List<TableChanges> tables) {
    /** The longest list of transactions that a log can give. */
    public static final int MAX_LISTED = 20;

    /** What a transaction did to one table. */
    public record TableChanges(String name, long inserts, long updates, long deletes) {}
}
