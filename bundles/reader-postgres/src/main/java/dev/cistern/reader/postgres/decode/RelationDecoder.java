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
    private final int[] kept;

    private final boolean[] inIdentity;
    private final boolean nullsAreTrue;
    private final Tuple old;
    private final Tuple fresh;

    /** A change does not say which partition it is from, so only what holds for all {@code writers} is trusted. */
    RelationDecoder(PostgresCatalogue.Described table, TableSchema schema, Collection<Relation> writers) {
        this.schema = schema;
        List<Column> all = table.definition().columns();
        kept = schema.columns().stream().mapToInt(all::indexOf).toArray();
        parsers = IntStream.of(kept)
                .mapToObj(i -> ValueParsers.of(all.get(i), table.delimiters().get(i)))
                .toArray(ValueParser[]::new);
        inIdentity = new boolean[kept.length];
        for (int i = 0; i < kept.length; i++) {
            String name = schema.columns().get(i).name();
            inIdentity[i] =
                    writers.stream().allMatch(writer -> writer.identity().contains(name));
        }
        nullsAreTrue = writers.stream().allMatch(Relation::fullIdentity);
        old = new Tuple(all.size());
        fresh = new Tuple(all.size());
    }

    public TableId table() {
        return schema.table();
    }

    /** Encodes the change whose message is read up to the end of the table's oid. */
    public ByteWriter decode(Op op, long lsn, ByteReader in, RecordWriter writer) {
        CellWriter cells = writer.start(op, schema).field(Field.LOG_OFFSET, lsn).images();
        boolean hasOld = in.u8() != 'N';
        if (hasOld) {
            old.read(in);
        }
        if (op != Op.DELETE) {
            in.skip(hasOld ? 1 : 0);
            fresh.read(in);
        }
        for (int i = 0; op.hasBefore() && i < kept.length; i++) {
            if (hasOld ? nullsAreTrue || !old.isNull(kept[i]) : inIdentity[i] && !nullsAreTrue) {
                (hasOld ? old : fresh).write(kept[i], parsers[i], cells);
            } else {
                cells.absent();
            }
        }
        for (int i = 0; op.hasAfter() && i < kept.length; i++) {
            fresh.write(kept[i], parsers[i], cells);
        }
        old.release();
        fresh.release();
        return writer.encoded();
    }
}
