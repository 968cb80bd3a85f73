package dev.cistern.mysql.sql;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.LogicalType;
import dev.cistern.mysql.charset.MySqlCharset;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The encoding of a column's values in row events. Each constant gives its type code, the size of its metadata in a
 * table map, and the SQL types that use it. Other code depends on the order of the constants and of the SQL types.
 */
public enum WireType {
    TINY(1, 0, "tinyint"),
    SHORT(2, 0, "smallint"),
    INT24(9, 0, "mediumint"),
    LONG(3, 0, "int"),
    LONGLONG(8, 0, "bigint"),
    FLOAT(4, 1, "float"),
    DOUBLE(5, 1, "double"),
    DECIMAL(246, 2, "decimal"),
    YEAR(13, 0, "year"),
    BIT(16, 2, "bit"),
    DATE(10, 0, "date"),
    TIME(19, 1, "time"),
    DATETIME(18, 1, "datetime"),
    TIMESTAMP(17, 1, "timestamp"),
    /** This type and the next two are the temporal formats from before MySQL 5.6.4. */
    OLD_TIME(11, 0, "time"),
    OLD_DATETIME(12, 0, "datetime"),
    OLD_TIMESTAMP(7, 0, "timestamp"),
    CHAR(254, 2, "char binary uuid inet4 inet6"),
    VARCHAR(15, 2, "varchar varbinary"),
    BLOB(252, 1, "tinytext text mediumtext longtext tinyblob blob mediumblob longblob"),
    VECTOR(242, 1, "vector"),
    ENUM(247, 2, "enum"),
    SET(248, 2, "set"),
    JSON(245, 1, "json"),
    GEOMETRY(
            255,
            1,
            "geometry point linestring polygon multipoint multilinestring multipolygon geomcollection geometrycollection");

    private final int code;
    private final int metadataBytes;
    private final String sqlTypes;

    WireType(int code, int metadataBytes, String sqlTypes) {
        this.code = code;
        this.metadataBytes = metadataBytes;
        this.sqlTypes = sqlTypes;
    }

    public static WireType of(int code) {
        return Stream.of(values())
                .filter(type -> type.code == code)
                .findAny()
                .orElseThrow(() -> CisternException.fatal(
                        "A column has the unknown type code " + code, "Add its table to exclude"));
    }

    /** Returns the encoding that current servers use for a type name from {@code information_schema}. */
    public static Optional<WireType> ofSqlType(String name) {
        return Stream.of(values())
                .filter(type -> type.sqlTypes().contains(name))
                .findFirst();
    }

    /** Returns the logical type of a column that has this encoding. */
    public LogicalType logicalType(boolean unsigned, MySqlCharset charset, String declaredType) {
        return switch (this) {
            case TINY, SHORT, INT24, LONG, LONGLONG -> unsigned ? LogicalType.UNSIGNED : LogicalType.INTEGER;
            case YEAR -> LogicalType.INTEGER;
            case FLOAT -> LogicalType.FLOAT;
            case DOUBLE -> LogicalType.DOUBLE;
            case DECIMAL -> LogicalType.DECIMAL;
            case BIT -> LogicalType.BITS;
            case DATE -> LogicalType.DATE;
            case TIME, OLD_TIME -> LogicalType.TIME;
            case DATETIME, OLD_DATETIME -> LogicalType.DATETIME;
            case TIMESTAMP, OLD_TIMESTAMP -> LogicalType.INSTANT;
            case CHAR, VARCHAR, BLOB ->
                charset == MySqlCharset.BINARY
                                && MariaDbType.named(declaredType).isEmpty()
                        ? LogicalType.BINARY
                        : LogicalType.TEXT;
            case VECTOR -> LogicalType.BINARY;
            case ENUM -> LogicalType.ENUM;
            case SET -> LogicalType.SET;
            case JSON -> LogicalType.JSON;
            case GEOMETRY -> LogicalType.GEOMETRY;
        };
    }

    public boolean hasLabels() {
        return this == ENUM || this == SET;
    }

    public boolean isOldTemporal() {
        return this == OLD_TIME || this == OLD_DATETIME || this == OLD_TIMESTAMP;
    }

    public int metadataBytes() {
        return metadataBytes;
    }

    public List<String> sqlTypes() {
        return List.of(sqlTypes.split(" ", -1));
    }

    /** Whether the optional metadata of a table map has a signedness bit for a column of this type. */
    public boolean hasSignedness() {
        return EnumSet.range(TINY, YEAR).contains(this);
    }

    /** Whether the optional metadata of a table map lists a column of this type among the character columns. */
    public boolean hasCharset(boolean mariaDb) {
        return EnumSet.range(CHAR, VECTOR).contains(this) || (mariaDb && this == GEOMETRY);
    }
}
