package dev.cistern.reader.oracle.schema;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A table's columns and primary key at one point in time.
 *
 * @param columns in storage order; empty if they are unknown
 * @param orderKnown whether the storage order is certain, so that rows with numbered columns can be decoded
 * @param readAtScn the SCN at which the catalogue was read, so that earlier DDL is already reflected; 0 if the columns
 *     follow the log's DDL
 * @param validSinceSeconds the time on the server's clock since which the columns are known to be unchanged
 */
public record TableColumns(
        List<OracleColumn> columns, List<String> key, boolean orderKnown, long readAtScn, long validSinceSeconds) {
    static final TableColumns UNKNOWN = new TableColumns(List.of(), List.of(), false, 0, 0);

    private static final int MAX_NAME_LENGTH = 30;

    public boolean isKnown() {
        return !columns.isEmpty();
    }

    public List<OracleColumn> visible() {
        return columns.stream().filter(OracleColumn::isVisible).toList();
    }

    public List<OracleColumn> stored() {
        return columns.stream().filter(OracleColumn::isStored).toList();
    }

    List<String> visibleNames() {
        return visible().stream().map(OracleColumn::name).toList();
    }

    public TableDefinition definition(TableId id) {
        List<String> names = visibleNames();
        // A key that includes a virtual column is not in the log, so the table counts as keyless.
        List<Integer> indexes =
                names.containsAll(key) ? key.stream().map(names::indexOf).toList() : List.of();
        return new TableDefinition(
                id, visible().stream().map(OracleColumn::toColumn).toList(), indexes);
    }

    /** The reason why LogMiner would skip all changes of the table, if there is one. */
    public Optional<String> unsupportedReason(TableId id) {
        return Stream.concat(Stream.of(id.table()), visibleNames().stream())
                .filter(name -> name.length() > MAX_NAME_LENGTH)
                .map(name -> "the name " + name + " is longer than " + MAX_NAME_LENGTH + " characters")
                .findFirst()
                .or(() -> visible().stream()
                        .filter(column -> column.type().name().equals("BFILE"))
                        .map(column -> column.name() + " is a BFILE")
                        .findFirst());
    }

    /** Whether both layouts have visible columns with the same names and types, in any order. */
    boolean hasSameVisibleColumns(TableColumns other) {
        return typesByName().equals(other.typesByName());
    }

    void writeTo(ByteWriter out) {
        out.putVarLong(columns.size());
        columns.forEach(column -> column.writeTo(out));
        out.putVarLong(key.size());
        key.forEach(out::putString);
        out.put(orderKnown ? 1 : 0).putVarLong(readAtScn).putVarLong(validSinceSeconds);
    }

    static TableColumns read(ByteReader in) {
        return new TableColumns(
                Stream.generate(() -> OracleColumn.read(in)).limit(in.varInt()).toList(),
                Stream.generate(in::string).limit(in.varInt()).toList(),
                in.u8() != 0,
                in.varLong(),
                in.varLong());
    }

    private Map<String, DataType> typesByName() {
        return visible().stream().collect(Collectors.toMap(OracleColumn::name, OracleColumn::type));
    }
}
