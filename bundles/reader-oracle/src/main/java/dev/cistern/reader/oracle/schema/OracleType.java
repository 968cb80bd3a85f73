package dev.cistern.reader.oracle.schema;

import dev.cistern.api.model.LogicalType;

/** The families of column types that are decoded alike. The constants' names are stored in the schema history. */
public enum OracleType {
    CHAR(LogicalType.TEXT),
    VARCHAR2(LogicalType.TEXT),
    NCHAR(LogicalType.TEXT),
    NVARCHAR2(LogicalType.TEXT),
    NUMBER(LogicalType.DECIMAL),
    FLOAT(LogicalType.DECIMAL),
    BINARY_FLOAT(LogicalType.FLOAT),
    BINARY_DOUBLE(LogicalType.DOUBLE),
    DATE(LogicalType.DATETIME),
    TIMESTAMP(LogicalType.DATETIME),
    TIMESTAMP_TZ(LogicalType.INSTANT),
    TIMESTAMP_LTZ(LogicalType.INSTANT),
    INTERVAL_YM(LogicalType.TEXT),
    INTERVAL_DS(LogicalType.TEXT),
    RAW(LogicalType.BINARY),
    LONG(LogicalType.TEXT),
    LONG_RAW(LogicalType.BINARY),
    CLOB(LogicalType.TEXT),
    NCLOB(LogicalType.TEXT),
    BLOB(LogicalType.BINARY),
    XMLTYPE(LogicalType.XML),
    JSON(LogicalType.JSON),
    BOOLEAN(LogicalType.BOOLEAN),
    ROWID(LogicalType.TEXT),
    UROWID(LogicalType.TEXT),
    /** An object, a collection, a BFILE or a vector. */
    OTHER(LogicalType.TEXT);

    private final LogicalType logicalType;

    OracleType(LogicalType logicalType) {
        this.logicalType = logicalType;
    }

    LogicalType logicalType() {
        return logicalType;
    }

    /** Whether a column of this type is stored at its declared position and adds no hidden columns. */
    boolean preservesColumnOrder() {
        return this != LONG && this != LONG_RAW && this != XMLTYPE && this != OTHER;
    }
}
