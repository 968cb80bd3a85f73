package dev.cistern.reader.oracle.schema;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.TableId;
import dev.cistern.support.capture.SchemaHistoryFormat;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A table's definition at the log position that is being read.
 *
 * @param objectId the table's OBJECT_ID; 0 if unknown
 * @param partIds the other object ids under which rows are logged: those of partitions, or of the index and overflow
 *     segment of an index-organized table
 * @param hasParts whether the table is partitioned or index-organized, even if not all part ids are known
 */
public record OracleTable(TableId id, long objectId, Set<Long> partIds, boolean hasParts, TableColumns layout) {
    private static final SchemaHistoryFormat FORMAT = new SchemaHistoryFormat(1);

    OracleTable withLayout(TableColumns newLayout) {
        return new OracleTable(id, objectId, partIds, hasParts, newLayout);
    }

    OracleTable withName(String name) {
        return new OracleTable(new TableId(id.database(), id.schema(), name), objectId, partIds, hasParts, layout);
    }

    /** Adds the object ids that the live catalogue has for this table. */
    OracleTable withPartsOf(OracleTable live) {
        Set<Long> all = new TreeSet<>(partIds);
        all.addAll(live.partIds);
        return new OracleTable(id, live.objectId, all, hasParts || live.hasParts, layout);
    }

    byte[] encode() {
        ByteWriter out = FORMAT.writer(id).putVarLong(objectId).putVarLong(partIds.size());
        partIds.forEach(out::putVarLong);
        layout.writeTo(out.put(hasParts ? 1 : 0));
        return out.toByteArray();
    }

    static OracleTable decode(byte[] encoded) {
        ByteReader in = new ByteReader(encoded);
        return new OracleTable(
                FORMAT.readHeader(in),
                in.varLong(),
                Stream.generate(in::varLong).limit(in.varInt()).collect(Collectors.toCollection(TreeSet::new)),
                in.u8() != 0,
                TableColumns.read(in));
    }
}
