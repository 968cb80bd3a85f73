package dev.cistern.reader.db2.schema;

import dev.cistern.api.model.LogicalType;
import java.util.stream.Stream;

/** The column types whose layout in a row image is known. */
public enum Db2Type {
    SMALLINT(LogicalType.INTEGER),
    INTEGER(LogicalType.INTEGER),
    BIGINT(LogicalType.INTEGER),
    REAL(LogicalType.FLOAT),
    DOUBLE(LogicalType.DOUBLE),
    DECIMAL(LogicalType.DECIMAL),
    DECFLOAT(LogicalType.DECIMAL),
    BOOLEAN(LogicalType.BOOLEAN),
    DATE(LogicalType.DATE),
    TIME(LogicalType.TIME),
    TIMESTAMP(LogicalType.DATETIME),
    CHARACTER(LogicalType.TEXT),
    VARCHAR(LogicalType.TEXT),
    LONG_VARCHAR(LogicalType.TEXT),
    CLOB(LogicalType.TEXT),
    GRAPHIC(LogicalType.TEXT),
    VARGRAPHIC(LogicalType.TEXT),
    LONG_VARGRAPHIC(LogicalType.TEXT),
    DBCLOB(LogicalType.TEXT),
    BINARY(LogicalType.BINARY),
    VARBINARY(LogicalType.BINARY),
    BLOB(LogicalType.BINARY),
    XML(LogicalType.XML),
    UNKNOWN(LogicalType.BINARY);

    private final LogicalType logicalType;

    Db2Type(LogicalType logicalType) {
        this.logicalType = logicalType;
    }

    static Db2Type fromName(String name) {
        return Stream.of(values())
                .filter(type -> type.name().equals(name.replace(' ', '_')))
                .findAny()
                .orElse(UNKNOWN);
    }

    LogicalType logicalType() {
        return logicalType;
    }

    /** Whether the reader never takes values of this type from the log, and always looks them up. */
    public boolean isAlwaysLookedUp() {
        return this == LONG_VARCHAR || this == LONG_VARGRAPHIC || this == XML || this == DECFLOAT;
    }

    public boolean isLob() {
        return this == CLOB || this == DBCLOB || this == BLOB;
    }
}
