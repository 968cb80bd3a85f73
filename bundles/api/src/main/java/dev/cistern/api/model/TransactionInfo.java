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
    /** Reads the fields of a {@code begin} record. */
    public static TransactionInfo of(Fields begin) {
        return new TransactionInfo(
                begin.text(Field.TRANSACTION).orElseThrow(),
                begin.number(Field.TIME).orElseThrow(),
                begin);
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
