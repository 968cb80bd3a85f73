package dev.cistern.mysql.sql;

import dev.cistern.mysql.charset.MySqlCharset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One column's type and attributes. Expressions are stepped over, since the log holds their results. */
final class ColumnGrammar {
    private static final int FLOAT_BITS = 24;
    private static final Map<String, String> SYNONYMS = Map.ofEntries(
            Map.entry("integer", "int"),
            Map.entry("int1", "tinyint"),
            Map.entry("int2", "smallint"),
            Map.entry("int3", "mediumint"),
            Map.entry("middleint", "mediumint"),
            Map.entry("int4", "int"),
            Map.entry("int8", "bigint"),
            Map.entry("dec", "decimal"),
            Map.entry("fixed", "decimal"),
            Map.entry("numeric", "decimal"),
            Map.entry("float4", "float"),
            Map.entry("float8", "double"),
            Map.entry("varcharacter", "varchar"),
            Map.entry("varchar2", "varchar"),
            Map.entry("raw", "varbinary"),
            Map.entry("clob", "longtext"),
            Map.entry("sql_tsi_year", "year"),
            Map.entry("geometrycollection", "geomcollection"));

    private final MySqlTokens tokens;
    private final String name;
    private final List<ColumnSpec.Label> labels = new ArrayList<>();
    private long length = -1;
    private int scale = -1;
    private boolean unsigned;
    private @Nullable MySqlCharset charset;
    private boolean nullable = true;
    private @Nullable String defaultValue;
    private boolean generated;
    private boolean primaryKey;
    private boolean unique;

    ColumnGrammar(MySqlTokens tokens, String name) {
        this.tokens = tokens;
        this.name = name;
    }

    /** Reads from the type to the end of the attributes. */
    ColumnSpec read() {
        MySqlTokens atType = tokens.ahead();
        String type = typeName();
        WireType wire = WireType.ofSqlType(type).orElseThrow(atType::notUnderstood);
        if (tokens.take("(")) {
            arguments(wire.hasLabels());
        }
        if (type.equals("float") && scale < 0) {
            type = length > FLOAT_BITS ? "double" : type;
            length = -1;
        }
        while (!tokens.atEnd() && !tokens.is(",", ")", ";", "FIRST", "AFTER", "PARTITION", "REMOVE")) {
            attribute();
        }
        return new ColumnSpec(name, type, length, scale, unsigned, labels, charset, nullable, defaultValue, generated);
    }

    boolean isPrimaryKey() {
        return primaryKey;
    }

    boolean isUnique() {
        return unique;
    }

    private String typeName() {
        boolean national = tokens.take("NATIONAL") || tokens.is("NCHAR", "NVARCHAR");
        charset = national ? MySqlCharset.UTF8MB3 : null;
        // MariaDB lets a schema before a type's name override the SQL mode.
        String schema = Stream.of("mariadb_schema", "oracle_schema", "maxdb_schema")
                .filter(name -> tokens.takePhrase(name, "."))
                .findFirst()
                .orElse("");
        String word = tokens.keyword().toLowerCase(Locale.ROOT);
        boolean oracle = tokens.dialect().hasOracleTypes();
        return switch (word) {
            case "date" -> (schema.isEmpty() ? oracle : schema.equals("oracle_schema")) ? "datetime" : word;
            case "timestamp" ->
                (schema.isEmpty() ? tokens.dialect().timestampIsDatetime() : schema.equals("maxdb_schema"))
                        ? "datetime"
                        : word;
            case "blob" -> oracle && !tokens.is("(") ? "longblob" : word;
            case "number" -> tokens.is("(") ? "decimal" : "double";
            case "char", "character", "nchar" -> tokens.take("VARYING", "VARCHAR", "VARCHARACTER") ? "varchar" : "char";
            case "nvarchar" -> "varchar";
            case "real" -> tokens.dialect().realIsFloat() ? "float" : "double";
            case "double" -> {
                tokens.take("PRECISION");
                yield word;
            }
            case "bool", "boolean" -> {
                length = 1;
                yield "tinyint";
            }
            case "serial" -> {
                unsigned = true;
                nullable = false;
                yield "bigint";
            }
            case "long" -> {
                if (!tokens.take("VARCHAR", "VARCHARACTER") && !tokens.takePhrase("CHAR", "VARYING")) {
                    tokens.takePhrase("CHARACTER", "VARYING");
                }
                yield tokens.take("VARBINARY") ? "mediumblob" : "mediumtext";
            }
            case "json" -> {
                charset = MySqlCharset.UTF8MB4;
                yield tokens.dialect().mariaDb() ? "longtext" : word;
            }
            default -> SYNONYMS.getOrDefault(word, word);
        };
    }

    private void arguments(boolean areLabels) {
        if (areLabels) {
            do {
                labels.add(LiteralGrammar.label(tokens));
            } while (tokens.take(","));
        } else {
            length = LiteralGrammar.number(tokens);
            scale = tokens.take(",") ? (int) LiteralGrammar.number(tokens) : -1;
        }
        tokens.expect(")");
    }

    private void attribute() {
        if (CharsetGrammar.takeKeyword(tokens)) {
            charset = CharsetGrammar.name(tokens).orElse(null);
            return;
        }
        MySqlTokens before = tokens.ahead();
        if (TableGrammar.takeNameBeforeEquals(tokens)) {
            tokens.next();
            tokens.next();
            return;
        }
        switch (tokens.keyword()) {
            case "UNSIGNED", "ZEROFILL" -> unsigned = true;
            case "ASCII" -> charset = MySqlCharset.LATIN1;
            case "UNICODE" -> charset = MySqlCharset.UCS2;
            case "BYTE" -> charset = MySqlCharset.BINARY;
            case "COLLATE" -> charset = CharsetGrammar.collation(tokens).orElse(charset);
            case "NULL" -> nullable = true;
            case "NOT" -> {
                nullable &= !tokens.is("NULL");
                tokens.expect("NULL", "SECONDARY", "ENFORCED");
            }
            case "DEFAULT" -> defaultValue = LiteralGrammar.defaultValue(tokens);
            case "ON" -> {
                tokens.expect("UPDATE");
                LiteralGrammar.defaultValue(tokens);
            }
            case "PRIMARY", "KEY" -> primaryKey = true;
            case "UNIQUE" -> {
                unique = true;
                tokens.take("KEY");
            }
            case "SERIAL" -> nullable &= !tokens.takePhrase("DEFAULT", "VALUE");
            case "AS", "CHECK" -> {
                generated |= before.is("AS");
                if (!tokens.skipGroup()) {
                    throw before.notUnderstood();
                }
            }
            case "SKIP_INDEX" -> tokens.skipGroup();
            case "CONSTRAINT" -> tokens.skipTo("CHECK", "REFERENCES", ",", ")");
            case "REFERENCES" -> references();
            case "COMMENT", "COLUMN_FORMAT", "STORAGE", "SRID", "ENGINE_ATTRIBUTE", "SECONDARY_ENGINE_ATTRIBUTE" ->
                tokens.next();
            case "SIGNED", "BINARY", "AUTO_INCREMENT", "GENERATED", "ALWAYS", "VIRTUAL", "STORED", "PERSISTENT" -> {
                // They do not change how a value is logged.
            }
            case "VISIBLE", "INVISIBLE", "ENFORCED", "COMPRESSED" -> {
                // Nor do these, or the table map says so itself.
            }
            default -> throw before.notUnderstood();
        }
    }

    private void references() {
        tokens.table();
        tokens.skipGroup();
        if (tokens.take("MATCH")) {
            tokens.next();
        }
        while (tokens.takePhrase("ON", "DELETE") || tokens.takePhrase("ON", "UPDATE")) {
            tokens.take("SET", "NO");
            tokens.next();
        }
    }
}
