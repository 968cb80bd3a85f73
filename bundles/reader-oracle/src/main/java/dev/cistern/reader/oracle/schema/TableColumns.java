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
 * A table's columns at one time.
 *
 * @param columns in the order in which they are stored; none if they are not known
 * @param numbered whether that order is certain, so that rows without names can be read
 * @param readAt the SCN up to which DDL may show in it already; 0 if DDL alone made it
 * @param since the time on the server's clock from which it is known to have held
 */
public record TableColumns(List<OracleColumn> columns, List<String> key, boolean numbered, long readAt, long since) {
    static final TableColumns UNKNOWN = new TableColumns(List.of(), List.of(), false, 0, 0);

    private static final int MAX_NAME_LENGTH = 30;

    public boolean isKnown() {
        return !columns.isEmpty();
    }

    public List<OracleColumn> shown() {
        return columns.stream().filter(OracleColumn::isShown).toList();
    }

    public List<OracleColumn> stored() {
        return columns.stream().filter(OracleColumn::isStored).toList();
    }

    public TableDefinition definition(TableId id) {
        List<String> names = shown().stream().map(OracleColumn::name).toList();
        // A key on a virtual column is not in the log.
        List<Integer> indexes =
                names.containsAll(key) ? key.stream().map(names::indexOf).toList() : List.of();
        return new TableDefinition(
                id, shown().stream().map(OracleColumn::declared).toList(), indexes);
    }

    /** Why LogMiner would pass over all changes of a table, if it would. */
    public Optional<String> whyNotMined(TableId id) {
        return Stream.concat(Stream.of(id.table()), shown().stream().map(OracleColumn::name))
                .filter(name -> name.length() > MAX_NAME_LENGTH)
                .map(name -> "the name " + name + " is longer than " + MAX_NAME_LENGTH + " characters")
                .findFirst()
                .or(() -> shown().stream()
                        .filter(column -> column.type().name().equals("BFILE"))
                        .map(column -> column.name() + " is a BFILE")
                        .findFirst());
    }

    /** Whether users would see the same columns in both. */
    boolean looksLike(TableColumns other) {
        return typesByName().equals(other.typesByName());
    }

    void writeTo(ByteWriter out) {
        out.putVarLong(columns.size());
        columns.forEach(column -> column.writeTo(out));
        out.putVarLong(key.size());
        key.forEach(out::putString);
        out.put(numbered ? 1 : 0).putVarLong(readAt).putVarLong(since);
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
        return shown().stream().collect(Collectors.toMap(OracleColumn::name, OracleColumn::type));
    }
}
