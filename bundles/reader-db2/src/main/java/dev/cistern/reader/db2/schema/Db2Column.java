package dev.cistern.reader.db2.schema;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A column as SYSCAT.COLUMNS describes it, except that a distinct type is replaced by its source type. */
public record Db2Column(
        String name, Db2Type type, String typeName, int length, int scale, boolean nullable, int codePage) {
    private static final Map<Integer, String> CODE_PAGES = Map.of(
            1208, "UTF-8", 1200, "UTF-16BE", 1386, "GBK", 1392, "GB18030", 5488, "GB18030", 1363, "x-windows-949");

    public Db2Column(String name, String typeName, int length, int scale, boolean nullable, int codePage) {
        this(name, Db2Type.fromName(typeName), typeName, length, scale, nullable, codePage);
    }

    /** A character column without a code page is FOR BIT DATA, and so binary. */
    public LogicalType logicalType() {
        return type.logicalType() == LogicalType.TEXT && codePage == 0 ? LogicalType.BINARY : type.logicalType();
    }

    /** The number of bytes that the column takes in a row's fixed section, without the null flag. */
    public int fixedBytes() {
        return switch (type) {
            case BOOLEAN -> 1;
            case SMALLINT -> 2;
            case TIME -> 3;
            case BIGINT, DOUBLE -> 8;
            case DECIMAL -> length / 2 + 1;
            case TIMESTAMP -> 7 + (scale + 1) / 2;
            case CHARACTER, BINARY, DECFLOAT -> length;
            case GRAPHIC -> 2 * length;
            default -> 4;
        };
    }

    /**
     * The charset of the column's code page, or empty if the JDK has none. That includes graphic columns that are not
     * in UTF-16, whose pure double-byte data no JDK charset decodes.
     */
    public Optional<Charset> charset() {
        String name = CODE_PAGES.getOrDefault(codePage, "Cp" + codePage);
        boolean graphic = typeName.contains("GRAPHIC") || type == Db2Type.DBCLOB;
        return Charset.isSupported(name) && graphic == (codePage == 1200)
                ? Optional.of(Charset.forName(name))
                : Optional.empty();
    }

    /** Whether both columns have the same name and are stored in the same way. */
    boolean hasSameLayout(Db2Column other) {
        return name.equals(other.name)
                && type == other.type
                && fixedBytes() == other.fixedBytes()
                && scale == other.scale
                && nullable == other.nullable
                && codePage == other.codePage;
    }

    Column toColumn() {
        LogicalType logical = logicalType();
        boolean scaled = type == Db2Type.DECIMAL || type == Db2Type.TIMESTAMP;
        boolean sized = type == Db2Type.DECIMAL
                || ((logical == LogicalType.TEXT || logical == LogicalType.BINARY) && !type.isAlwaysLookedUp());
        String arguments = sized ? "(" + length + (scaled ? "," + scale : "") + ")" : scaled ? "(" + scale + ")" : "";
        String declared = typeName + arguments + (logical != type.logicalType() ? " FOR BIT DATA" : "");
        return new Column(
                name, logical, null, declared, sized ? length : -1, scaled ? scale : -1, nullable, null, List.of());
    }

    void writeTo(ByteWriter out) {
        out.putString(name).putString(typeName).putVarLong(length).putVarLong(scale);
        out.put(nullable ? 1 : 0).putVarLong(codePage);
    }

    static Db2Column read(ByteReader in) {
        return new Db2Column(in.string(), in.string(), in.varInt(), in.varInt(), in.u8() != 0, in.varInt());
    }
}
