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
 * Decodes the changes of one table, and writes into a before image only what the log vouches for.
 *
 * <p>A value in an old tuple is always true. A null there is true only under a full identity, and else stands for a
 * column that was not logged. With no old tuple the identity did not change, so its values are the new row's.
 */
public final class RelationDecoder {
    private final TableSchema schema;
    private final ValueParser[] parsers;
    /** The indexes in a tuple of the schema's columns. */
    private final int[] tupleIndexes;

    private final boolean[] inIdentity;
    private final boolean oldNullsAreReal;
    private final Tuple oldTuple;
    private final Tuple newTuple;

    /** A change does not say which partition it is from, so only what holds for all {@code writers} is trusted. */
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

    /** Encodes the change whose message is read up to the end of the table's oid. */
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
