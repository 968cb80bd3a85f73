package dev.cistern.reader.oracle.decode.redo;

import dev.cistern.reader.oracle.decode.redo.RedoLiteral.Kind;
import dev.cistern.reader.oracle.decode.redo.RedoStatement.Operation;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A recursive-descent parser for SQL_REDO, whether or not LogMiner had a dictionary for the names and types. */
public final class RedoParser {
    private static final String TEMPORARY = "/* No SQL_REDO for temporary tables */";
    private static final int CODE_UNIT_DIGITS = 4;

    private RedoTokens tokens;
    private final Map<String, RedoLiteral> where = new LinkedHashMap<>();
    private final Map<String, RedoLiteral> values = new LinkedHashMap<>();
    private String owner = "";
    private String table = "";
    private String rowId = "";
    private String column = "";
    private RedoLiteral data = RedoLiteral.UNKNOWN;
    private long amount;
    private long offset;

    private RedoParser(String sql) {
        tokens = new RedoTokens(sql);
    }

    /** Parses one SQL_REDO text. Throws if the text is not understood. */
    public static RedoStatement parse(String sql) {
        RedoParser parser = new RedoParser(sql);
        return parser.result(isOfTemporaryTable(sql) ? Operation.IGNORE : parser.statement());
    }

    public static boolean isOfTemporaryTable(String sql) {
        return sql.startsWith(TEMPORARY);
    }

    private RedoStatement result(Operation operation) {
        return new RedoStatement(operation, owner, table, where, values, rowId, column, data, amount, offset);
    }

    private Operation statement() {
        Operation operation;
        if (tokens.take("insert")) {
            operation = insert();
        } else if (tokens.take("update")) {
            operation = update();
        } else if (tokens.take("delete")) {
            tokens.expect("from");
            tableAndWhere();
            operation = Operation.DELETE;
        } else if (tokens.take("XML DOC BEGIN:")) {
            select();
            operation = Operation.XML_BEGIN;
        } else if (tokens.take("Unsupported")) {
            operation = Operation.UNSUPPORTED;
        } else {
            return lobBlock();
        }
        tokens.take(";");
        if (!tokens.atEnd()) {
            throw tokens.unexpected("the end");
        }
        return operation;
    }

    private Operation insert() {
        tokens.expect("into");
        tableName();
        List<String> names = new ArrayList<>();
        tokens.expect("(");
        do {
            names.add(columnName());
        } while (tokens.take(","));
        tokens.expect(")", "values");
        String separator = "(";
        for (String name : names) {
            tokens.expect(separator);
            put(values, name, literal());
            separator = ",";
        }
        tokens.expect(")");
        return Operation.INSERT;
    }

    private Operation update() {
        tableName();
        tokens.expect("set");
        do {
            String name = columnName();
            tokens.expect("=");
            if (takePlaceholder()) {
                column = name;
            } else {
                put(values, name, literal());
            }
        } while (tokens.take(","));
        conditions();
        return column.isEmpty() ? Operation.UPDATE : Operation.XML_BEGIN;
    }

    /** Consumes what stands for an XML document or an extended string whose text follows in rows of its own. */
    private boolean takePlaceholder() {
        if (tokens.take("XMLType")) {
            tokens.expect("(", ":");
            tokens.word();
            tokens.expect(")");
            return true;
        }
        return tokens.take(":") && !tokens.word().isEmpty();
    }

    /** Parses a PL/SQL block that selects a LOB locator, calls DBMS_LOB, or does both. */
    private Operation lobBlock() {
        if (tokens.take("DECLARE")) {
            tokens.skipPast("BEGIN");
            if (tokens.take("DBMS_LOB.CreateTemporary")) {
                // The block of an extended string holds its update as a string literal.
                tokens.skipPast(":=");
                tokens = new RedoTokens(tokens.string());
                return statement();
            }
            select();
            tokens.expect("for", "update", ";");
            if (tokens.atEnd() || tokens.take("END")) {
                return Operation.LOB_LOCATOR;
            }
        }
        if (tokens.take("buf_c") || tokens.take("buf_b") || tokens.take("buf_nc")) {
            tokens.expect(":=");
            data = literal();
            tokens.expect(";", "dbms_lob.write");
            amount = firstNumber();
            tokens.expect(",");
            offset = tokens.number();
            return Operation.LOB_WRITE;
        }
        if (tokens.take("dbms_lob.trim")) {
            amount = firstNumber();
            return Operation.LOB_TRIM;
        }
        if (column.isEmpty()) {
            tokens.skipPast("dbms_lob.");
        }
        return Operation.LOB_EDIT;
    }

    /** Reads the first numeric argument of a DBMS_LOB call, which follows the locator. */
    private long firstNumber() {
        tokens.expect("(");
        tokens.word();
        tokens.expect(",");
        return tokens.number();
    }

    private void select() {
        tokens.expect("select");
        column = columnName();
        if (tokens.take("into")) {
            tokens.word();
        }
        tokens.expect("from");
        tableAndWhere();
    }

    private void tableAndWhere() {
        tableName();
        conditions();
    }

    private void tableName() {
        owner = tokens.name();
        tokens.expect(".");
        table = tokens.name();
        tokens.take("a");
    }

    private String columnName() {
        tokens.take("a.");
        return tokens.name();
    }

    private void conditions() {
        if (!tokens.take("where")) {
            return;
        }
        do {
            if (tokens.take("ROWID") || tokens.take("a.ROWID")) {
                tokens.expect("=");
                rowId = tokens.string();
            } else {
                String name = columnName();
                if (!tokens.take("IS")) {
                    tokens.expect("=");
                }
                put(where, name, literal());
            }
        } while (tokens.take("and"));
    }

    private void put(Map<String, RedoLiteral> row, String name, RedoLiteral value) {
        if (row.put(name, value) != null) {
            throw tokens.unexpected("a column that was not named before");
        }
    }

    private RedoLiteral literal() {
        RedoLiteral first = term();
        if (first.kind() != Kind.STRING || !tokens.isAt('|')) {
            return first;
        }
        StringBuilder joined = new StringBuilder(first.text());
        while (tokens.take("||")) {
            RedoLiteral next = term();
            if (next.kind() != Kind.STRING) {
                throw tokens.unexpected("a string");
            }
            joined.append(next.text());
        }
        return new RedoLiteral(Kind.STRING, joined.toString());
    }

    private RedoLiteral term() {
        if (tokens.isAt('\'')) {
            return new RedoLiteral(Kind.STRING, tokens.string());
        }
        String word = tokens.word();
        return switch (word) {
            case "NULL" -> RedoLiteral.NULL;
            case "HEXTORAW" -> call(Kind.HEX);
            case "TO_DATE" -> call(Kind.DATE);
            case "TO_TIMESTAMP" -> call(Kind.TIMESTAMP);
            case "TO_TIMESTAMP_TZ" -> call(Kind.TIMESTAMP_TZ);
            case "TO_YMINTERVAL" -> call(Kind.INTERVAL_YM);
            case "TO_DSINTERVAL" -> call(Kind.INTERVAL_DS);
            case "UNISTR" ->
                new RedoLiteral(Kind.STRING, unescape(call(Kind.STRING).text()));
            case "TIMESTAMP" -> new RedoLiteral(Kind.TIMESTAMP, tokens.string().strip());
            case "EMPTY_CLOB", "EMPTY_BLOB" -> {
                tokens.expect("(", ")");
                yield new RedoLiteral(Kind.valueOf(word), "");
            }
            case "Unsupported" -> {
                tokens.expect("Type");
                yield RedoLiteral.UNKNOWN;
            }
            default -> {
                if (!word.matches("[-+]?[\\d.]+([eE][-+]?\\d+)?")) {
                    throw tokens.unexpected("a value");
                }
                yield new RedoLiteral(Kind.NUMBER, word);
            }
        };
    }

    private RedoLiteral call(Kind kind) {
        tokens.expect("(");
        RedoLiteral literal = new RedoLiteral(kind, tokens.string(), tokens.take(",") ? tokens.string() : "");
        tokens.expect(")");
        return literal;
    }

    /** In UNISTR, a backslash precedes either another backslash or a UTF-16 code unit in hex. */
    private String unescape(String escaped) {
        StringBuilder plain = new StringBuilder(escaped.length());
        int cursor = 0;
        while (cursor < escaped.length()) {
            char next = escaped.charAt(cursor++);
            if (next == '\\' && escaped.startsWith("\\", cursor)) {
                cursor++;
            } else if (next == '\\') {
                int end = cursor + CODE_UNIT_DIGITS;
                if (end > escaped.length()
                        || !escaped.substring(cursor, end).chars().allMatch(HexFormat::isHexDigit)) {
                    throw tokens.unexpected("four hex digits in UNISTR");
                }
                next = (char) HexFormat.fromHexDigits(escaped, cursor, end);
                cursor = end;
            }
            plain.append(next);
        }
        return plain.toString();
    }
}
