package dev.cistern.reader.oracle.schema;

import dev.cistern.api.model.LogicalType;
import dev.cistern.support.sql.SqlTokens;
import java.util.Set;

/**
 * A column's declared type.
 *
 * @param name the type's name, which for {@link OracleType#OTHER} is the declared name
 * @param length the maximum length, the precision, or the precision of an interval's leading field; -1 if there is none
 * @param scale the scale, or the digits of fractional seconds; {@link #NO_SCALE} if there is none, since a NUMBER's
 *     scale may be negative
 */
public record DataType(OracleType kind, String name, int length, int scale) {
    public static final int NO_SCALE = -128;

    private static final int DEFAULT_FRACTION_DIGITS = 6;
    private static final int DEFAULT_LEADING_DIGITS = 2;
    private static final int MAX_DIGITS = 38;
    private static final int MAX_FLOAT_BITS = 126;
    private static final int MAX_INT64_DIGITS = 18;

    /** The types whose declared size, if any, is ignored, and that are named like their {@link OracleType}. */
    private static final Set<String> UNSIZED = Set.of(
            "BINARY_FLOAT", "BINARY_DOUBLE", "DATE", "CLOB", "NCLOB", "BLOB", "XMLTYPE", "JSON", "ROWID", "UROWID");

    private DataType(OracleType kind, int length, int scale) {
        this(kind, kind.name().replace("LONG_", "LONG "), length, scale);
    }

    /** Parses a type as DDL or the catalogue spells it. */
    public static DataType read(SqlTokens tokens) {
        boolean national = tokens.take("NATIONAL");
        String word = tokens.next();
        if (tokens.take(".")) {
            word = tokens.next();
        }
        return switch (word) {
            case "CHAR", "CHARACTER", "NCHAR", "VARCHAR", "VARCHAR2", "NVARCHAR2" -> {
                String kind = tokens.take("VARYING") || word.contains("VAR") ? "VARCHAR2" : "CHAR";
                String prefix = national || word.startsWith("N") ? "N" : "";
                yield new DataType(OracleType.valueOf(prefix + kind), argument(tokens, 1), NO_SCALE);
            }
            case "NUMBER", "NUMERIC", "DECIMAL", "DEC" -> number(tokens, word.equals("NUMBER") ? NO_SCALE : 0);
            case "INTEGER", "INT", "SMALLINT" -> new DataType(OracleType.NUMBER, MAX_DIGITS, 0);
            case "FLOAT", "DOUBLE", "REAL" -> {
                tokens.take("PRECISION");
                int defaultBits = word.equals("REAL") ? MAX_FLOAT_BITS / 2 : MAX_FLOAT_BITS;
                yield new DataType(OracleType.FLOAT, argument(tokens, defaultBits), NO_SCALE);
            }
            case "TIMESTAMP" -> timestamp(tokens);
            case "INTERVAL" -> interval(tokens);
            case "LONG" -> new DataType(tokens.take("RAW") ? OracleType.LONG_RAW : OracleType.LONG, -1, NO_SCALE);
            case "RAW" -> new DataType(OracleType.RAW, argument(tokens, -1), NO_SCALE);
            case "BOOL", "BOOLEAN" -> new DataType(OracleType.BOOLEAN, -1, NO_SCALE);
            default ->
                UNSIZED.contains(word)
                        ? new DataType(OracleType.valueOf(word), -1, NO_SCALE)
                        : new DataType(OracleType.OTHER, word, -1, NO_SCALE);
        };
    }

    /** Adds the sizes that the catalogue's DATA_TYPE column omits. The precision is -1 if there is none. */
    DataType withCatalogueSize(int bytes, int characters, int precision, int catalogueScale) {
        return switch (kind) {
            case CHAR, VARCHAR2, NCHAR, NVARCHAR2 -> new DataType(kind, characters, NO_SCALE);
            case RAW -> new DataType(kind, bytes, NO_SCALE);
            case FLOAT -> new DataType(kind, precision, NO_SCALE);
            case NUMBER ->
                new DataType(
                        kind, precision < 0 && catalogueScale != NO_SCALE ? MAX_DIGITS : precision, catalogueScale);
            default -> this;
        };
    }

    /** A NUMBER maps to an integer only if all its possible values fit in 64 bits. */
    public LogicalType logicalType() {
        return kind == OracleType.NUMBER && scale != NO_SCALE && scale <= 0 && length - scale <= MAX_INT64_DIGITS
                ? LogicalType.INTEGER
                : kind.logicalType();
    }

    @Override
    public String toString() {
        return switch (kind) {
            case TIMESTAMP -> "TIMESTAMP(" + scale + ")";
            case TIMESTAMP_TZ -> "TIMESTAMP(" + scale + ") WITH TIME ZONE";
            case TIMESTAMP_LTZ -> "TIMESTAMP(" + scale + ") WITH LOCAL TIME ZONE";
            case INTERVAL_YM -> "INTERVAL YEAR(" + length + ") TO MONTH";
            case INTERVAL_DS -> "INTERVAL DAY(" + length + ") TO SECOND(" + scale + ")";
            default ->
                length < 0 ? name : name + "(" + length + (scale == NO_SCALE || scale == 0 ? "" : "," + scale) + ")";
        };
    }

    private static DataType number(SqlTokens tokens, int defaultScale) {
        if (!tokens.take("(")) {
            return new DataType(OracleType.NUMBER, defaultScale == 0 ? MAX_DIGITS : -1, defaultScale);
        }
        boolean anyPrecision = tokens.take("*");
        int precision = anyPrecision ? MAX_DIGITS : integer(tokens);
        int scale = tokens.take(",") ? integer(tokens) : anyPrecision ? defaultScale : 0;
        tokens.take(")");
        return new DataType(OracleType.NUMBER, scale == NO_SCALE ? -1 : precision, scale);
    }

    private static DataType timestamp(SqlTokens tokens) {
        int digits = argument(tokens, DEFAULT_FRACTION_DIGITS);
        OracleType kind = tokens.takePhrase("WITH", "TIME", "ZONE")
                ? OracleType.TIMESTAMP_TZ
                : tokens.takePhrase("WITH", "LOCAL", "TIME", "ZONE") ? OracleType.TIMESTAMP_LTZ : OracleType.TIMESTAMP;
        return new DataType(kind, -1, digits);
    }

    private static DataType interval(SqlTokens tokens) {
        boolean years = tokens.next().equals("YEAR");
        int leading = argument(tokens, DEFAULT_LEADING_DIGITS);
        tokens.takePhrase("TO", years ? "MONTH" : "SECOND");
        return years
                ? new DataType(OracleType.INTERVAL_YM, leading, NO_SCALE)
                : new DataType(OracleType.INTERVAL_DS, leading, argument(tokens, DEFAULT_FRACTION_DIGITS));
    }

    private static int argument(SqlTokens tokens, int defaultValue) {
        if (!tokens.take("(")) {
            return defaultValue;
        }
        int value = integer(tokens);
        tokens.skipTo(")");
        tokens.next();
        return value;
    }

    private static int integer(SqlTokens tokens) {
        return Integer.parseInt((tokens.take("-") ? "-" : "") + tokens.next());
    }
}
