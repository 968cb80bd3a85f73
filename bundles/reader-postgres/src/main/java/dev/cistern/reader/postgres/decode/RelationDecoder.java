package dev.cistern.reader.postgres.decode;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.reader.postgres.schema.PostgresCatalogue;
import dev.cistern.reader.postgres.schema.Relation;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Decodes the changes of one table. A before image gets only the values that the WAL proves.
 *
 * <p>A non-null value in an old tuple is always real. A null there is real only under REPLICA IDENTITY FULL; otherwise
 * it stands for a column that was not logged. If there is no old tuple, the identity columns did not change, so their
 * values come from the new tuple. Only the capture thread uses this class.
 */
public final class RelationDecoder {
    private final TableSchema schema;
    private final ValueParser[] parsers;
    /** For each column of the schema, its index in a tuple. They differ if columns are excluded. */
    private final int[] tupleIndexes;

    private final boolean[] inIdentity;
    private final boolean oldNullsAreReal;
    private final Tuple oldTuple;
    private final Tuple newTuple;

    /**
     * A change does not name its partition, so the decoder trusts only what is true of all {@code writers}: the
     * partitions that have sent changes, or else the table itself.
     */
    RelationDecoder(PostgresCatalogue.TableDescription table, TableSchema schema, Collection<Relation> writers) {
        this.schema = schema;
        List<Column> all = table.definition().columns();
        tupleIndexes = schema.columns().stream().mapToInt(all::indexOf).toArray();
        parsers = IntStream.of(tupleIndexes)
                .mapToObj(i -> ValueParsers.of(all.get(i), table.delimiters().get(i)))
                .toArray(ValueParser[]::new);
        inIdentity = new boolean[tupleIndexes.length];
        for (int i = 0; i < tupleIndexes.length; i++) {
            String name = schema.columns().get(i).name();
            inIdentity[i] =
                    writers.stream().allMatch(writer -> writer.identity().contains(name));
        }
        oldNullsAreReal = writers.stream().allMatch(Relation::fullIdentity);
        oldTuple = new Tuple(all.size());
        newTuple = new Tuple(all.size());
    }

    public TableId table() {
        return schema.table();
    }

    /** Converts one change into a record. {@code in} must be positioned just after the table's oid. */
    public ByteWriter decode(Op op, long lsn, ByteReader in, RecordWriter writer) {
        CellWriter cells = writer.start(op, schema).field(Field.LOG_OFFSET, lsn).images();
        boolean hasOld = in.u8() != 'N';
        if (hasOld) {
            oldTuple.read(in);
        }
        if (op != Op.DELETE) {
            in.skip(hasOld ? 1 : 0);
            newTuple.read(in);
        }
        for (int i = 0; op.hasBefore() && i < tupleIndexes.length; i++) {
            if (hasOld ? oldNullsAreReal || !oldTuple.isNull(tupleIndexes[i]) : inIdentity[i] && !oldNullsAreReal) {
                (hasOld ? oldTuple : newTuple).write(tupleIndexes[i], parsers[i], cells);
            } else {
                cells.absent();
            }
        }
        for (int i = 0; op.hasAfter() && i < tupleIndexes.length; i++) {
            newTuple.write(tupleIndexes[i], parsers[i], cells);
        }
        oldTuple.release();
        newTuple.release();
        return writer.encoded();
    }
}
