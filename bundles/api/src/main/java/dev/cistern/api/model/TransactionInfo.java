package dev.cistern.api.model;

import dev.cistern.api.bytes.ByteWriter;

/**
 * The metadata that all records of a transaction share.
 *
 * @param id the source's id for the transaction, such as a GTID
 * @param timeMicros the commit time at the source, in microseconds since 1970 UTC
 * @param fields additional metadata from the source
 */
public record TransactionInfo(String id, long timeMicros, Fields fields) {
    /** The ids of the transactions that Cistern adds to a log start with one of these prefixes. */
    public static final String SNAPSHOT_PREFIX = "snapshot:";

    public static final String REPAIR_PREFIX = "repair:";
    public static final String GAP_PREFIX = "gap:";

    /** Reads the fields of a {@code begin} record. */
    public static TransactionInfo of(Fields begin) {
        return new TransactionInfo(
                begin.text(Field.TRANSACTION).orElseThrow(),
                begin.number(Field.TIME).orElseThrow(),
                begin);
    }

    /** Returns false for a snapshot, a repair or a gap, whose time is when Cistern stored it. */
    public boolean isFromSource() {
        return !id.startsWith(SNAPSHOT_PREFIX) && !id.startsWith(REPAIR_PREFIX) && !id.startsWith(GAP_PREFIX);
    }

    /** Encodes the {@code begin} record. */
    public ByteWriter encode(RecordWriter writer) {
        return writer.start(Op.BEGIN)
                .field(Field.TRANSACTION, id)
                .field(Field.TIME, timeMicros)
                .fields(fields)
                .encoded();
    }
}
