package dev.cistern.reader.oracle.schema;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.TableId;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A table as it was at the place being read.
 *
 * @param object its OBJECT_ID; 0 if that is not known
 * @param parts the ids under which its rows are logged instead: of its partitions, or of the index that holds them
 * @param divided whether it has such parts, known or not
 */
public record OracleTable(TableId id, long object, Set<Long> parts, boolean divided, TableColumns shape) {
    private static final int FORMAT_VERSION = 1;

    OracleTable with(TableColumns newShape) {
        return new OracleTable(id, object, parts, divided, newShape);
    }

    OracleTable named(String name) {
        return new OracleTable(new TableId(id.database(), id.schema(), name), object, parts, divided, shape);
    }

    /** With the ids that the catalogue has for it as well. */
    OracleTable withPartsOf(OracleTable today) {
        Set<Long> all = new TreeSet<>(parts);
        all.addAll(today.parts);
        return new OracleTable(id, today.object, all, divided || today.divided, shape);
    }

    byte[] encode() {
        ByteWriter out = new ByteWriter()
                .put(FORMAT_VERSION)
                .putString(id.database())
                .putString(id.namespace())
                .putString(id.table());
        out.putVarLong(object).putVarLong(parts.size());
        parts.forEach(out::putVarLong);
        shape.writeTo(out.put(divided ? 1 : 0));
        return out.toByteArray();
    }

    static OracleTable decode(byte[] encoded) {
        ByteReader in = new ByteReader(encoded);
        if (in.u8() != FORMAT_VERSION) {
            throw CisternException.fatal(
                    "The store's schema history is of a later release", "Use the release of Cistern that wrote it");
        }
        return new OracleTable(
                new TableId(in.string(), in.string(), in.string()),
                in.varLong(),
                Stream.generate(in::varLong).limit(in.varInt()).collect(Collectors.toCollection(TreeSet::new)),
                in.u8() != 0,
                TableColumns.read(in));
    }
}
