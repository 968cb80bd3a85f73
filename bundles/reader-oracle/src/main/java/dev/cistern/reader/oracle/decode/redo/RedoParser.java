package dev.cistern.reader.oracle.decode.redo;

import dev.cistern.reader.oracle.decode.redo.RedoLiteral.Kind;
import dev.cistern.reader.oracle.decode.redo.RedoStatement.Operation;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads SQL_REDO, with or without the names and types of a dictionary. */
public final class RedoParser {
    private static final String TEMPORARY = "/* No SQL_REDO for temporary tables */";
    private static final int UNIT_DIGITS = 4;

    private final RedoTokens text;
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
        text = new RedoTokens(sql);
    }

    /** Fails on text that is not wholly understood. */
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
        if (text.take("insert")) {
            operation = insert();
        } else if (text.take("update")) {
            operation = update();
        } else if (text.take("delete")) {
            text.expect("from");
            tableAndWhere();
            operation = Operation.DELETE;
        } else if (text.take("XML DOC BEGIN:")) {
            select();
            operation = Operation.XML_BEGIN;
        } else if (text.take("Unsupported")) {
            operation = Operation.UNSUPPORTED;
        } else {
            return lobBlock();
        }
        text.take(";");
        if (!text.atEnd()) {
            throw text.unexpected("the end");
        }
        return operation;
    }

    private Operation insert() {
        text.expect("into");
        tableName();
        List<String> names = new ArrayList<>();
        text.expect("(");
        do {
            names.add(columnName());
        } while (text.take(","));
        text.expect(")", "values");
        String before = "(";
        for (String name : names) {
            text.expect(before);
            put(values, name, literal());
            before = ",";
        }
        text.expect(")");
        return Operation.INSERT;
    }

    private Operation update() {
        tableName();
        text.expect("set");
        do {
            String name = columnName();
            text.expect("=");
            put(values, name, literal());
        } while (text.take(","));
        conditions();
        return Operation.UPDATE;
    }

    /** A locator, a call of DBMS_LOB, or both in one block. */
    private Operation lobBlock() {
        if (text.take("DECLARE")) {
            text.skipPast("BEGIN");
            select();
            text.expect("for", "update", ";");
            if (text.atEnd() || text.take("END")) {
                return Operation.LOB_LOCATOR;
            }
        }
        if (text.take("buf_c") || text.take("buf_b") || text.take("buf_nc")) {
            text.expect(":=");
            data = literal();
            text.expect(";", "dbms_lob.write");
            amount = firstNumber();
            text.expect(",");
            offset = text.number();
            return Operation.LOB_WRITE;
        }
        if (text.take("dbms_lob.trim")) {
            amount = firstNumber();
            return Operation.LOB_TRIM;
        }
        if (column.isEmpty()) {
            text.skipPast("dbms_lob.");
        }
        return Operation.LOB_EDIT;
    }

    /** The argument that follows the locator. */
    private long firstNumber() {
        text.expect("(");
        text.word();
        text.expect(",");
        return text.number();
    }

    private void select() {
        text.expect("select");
        column = columnName();
        if (text.take("into")) {
            text.word();
        }
        text.expect("from");
        tableAndWhere();
    }

    private void tableAndWhere() {
        tableName();
        conditions();
    }

    private void tableName() {
        owner = text.name();
        text.expect(".");
        table = text.name();
        text.take("a");
    }

    private String columnName() {
        text.take("a.");
        return text.name();
    }

    private void conditions() {
        if (!text.take("where")) {
            return;
        }
        do {
            if (text.take("ROWID") || text.take("a.ROWID")) {
                text.expect("=");
                rowId = text.string();
            } else {
                String name = columnName();
                if (!text.take("IS")) {
                    text.expect("=");
                }
                put(where, name, literal());
            }
        } while (text.take("and"));
    }

    private void put(Map<String, RedoLiteral> row, String name, RedoLiteral value) {
        if (row.put(name, value) != null) {
            throw text.unexpected("a column that was not named before");
        }
    }

    private RedoLiteral literal() {
        RedoLiteral first = term();
        if (first.kind() != Kind.STRING || !text.isAt('|')) {
            return first;
        }
        StringBuilder joined = new StringBuilder(first.text());
        while (text.take("||")) {
            RedoLiteral next = term();
            if (next.kind() != Kind.STRING) {
                throw text.unexpected("a string");
            }
            joined.append(next.text());
        }
        return new RedoLiteral(Kind.STRING, joined.toString());
    }

    private RedoLiteral term() {
        if (text.isAt('\'')) {
            return new RedoLiteral(Kind.STRING, text.string());
        }
        String word = text.word();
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
            case "TIMESTAMP" -> new RedoLiteral(Kind.TIMESTAMP, text.string().strip());
            case "EMPTY_CLOB", "EMPTY_BLOB" -> {
                text.expect("(", ")");
                yield new RedoLiteral(Kind.valueOf(word), "");
            }
            case "Unsupported" -> {
                text.expect("Type");
                yield RedoLiteral.UNKNOWN;
            }
            default -> {
                if (!word.matches("[-+]?[\\d.]+([eE][-+]?\\d+)?")) {
                    throw text.unexpected("a value");
                }
                yield new RedoLiteral(Kind.NUMBER, word);
            }
        };
    }

    private RedoLiteral call(Kind kind) {
        text.expect("(");
        RedoLiteral literal = new RedoLiteral(kind, text.string(), text.take(",") ? text.string() : "");
        text.expect(")");
        return literal;
    }

    /** In UNISTR a backslash comes before another, or before a unit of UTF-16 in hex. */
    private String unescape(String escaped) {
        StringBuilder plain = new StringBuilder(escaped.length());
        int at = 0;
        while (at < escaped.length()) {
            char next = escaped.charAt(at++);
            if (next == '\\' && escaped.startsWith("\\", at)) {
                at++;
            } else if (next == '\\') {
                if (at + UNIT_DIGITS > escaped.length()
                        || !escaped.substring(at, at + UNIT_DIGITS).chars().allMatch(HexFormat::isHexDigit)) {
                    throw text.unexpected("four hex digits in UNISTR");
                }
                next = (char) HexFormat.fromHexDigits(escaped, at, at + UNIT_DIGITS);
                at += UNIT_DIGITS;
            }
            plain.append(next);
        }
        return plain.toString();
    }
}
