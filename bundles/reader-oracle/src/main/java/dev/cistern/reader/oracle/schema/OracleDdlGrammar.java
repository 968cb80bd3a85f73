package dev.cistern.reader.oracle.schema;

import dev.cistern.reader.oracle.schema.OracleColumn.Role;
import dev.cistern.support.sql.SqlTokens;
import java.util.ArrayList;
import java.util.List;

/**
 * Applies what follows the table's name in CREATE TABLE and ALTER TABLE. It reads only what decides the columns, of a
 * statement that the server has accepted. What it cannot follow throws {@link IllegalArgumentException}.
 */
final class OracleDdlGrammar {
    private static final String[] ELEMENT_ENDS = {",", ")", ";", "ADD", "MODIFY", "DROP", "SET"};
    private static final String[] DEFAULT_ENDS = {
        ",",
        ")",
        ";",
        "ADD",
        "MODIFY",
        "DROP",
        "SET",
        "NOT",
        "NULL",
        "CONSTRAINT",
        "PRIMARY",
        "UNIQUE",
        "CHECK",
        "REFERENCES",
        "ENCRYPT",
        "ANNOTATIONS",
        "LOB"
    };

    /** What can follow a column's name in place of a type. */
    private static final String[] NO_TYPE = {
        "AS",
        "GENERATED",
        "DEFAULT",
        "NOT",
        "NULL",
        "CONSTRAINT",
        "PRIMARY",
        "UNIQUE",
        "CHECK",
        "REFERENCES",
        "VISIBLE",
        "INVISIBLE",
        "ENCRYPT",
        "DECRYPT",
        "COLLATE",
        "ANNOTATIONS"
    };

    private final SqlTokens tokens;
    private final List<OracleColumn> columns;
    private List<String> key;
    private boolean numbered;
    private boolean divided;
    private boolean keyInDoubt;
    private boolean movesRows;

    OracleDdlGrammar(SqlTokens tokens, TableColumns before) {
        this.tokens = tokens;
        columns = new ArrayList<>(before.columns());
        key = before.key();
        numbered = before.numbered();
    }

    TableColumns shape() {
        return new TableColumns(List.copyOf(columns), key, numbered, 0, 0);
    }

    /** Whether the table has partitions, or is held by an index. */
    boolean divided() {
        return divided;
    }

    /** Whether a constraint was dropped that may have been the key. */
    boolean keyInDoubt() {
        return keyInDoubt;
    }

    /** Whether rows came or went without being logged. */
    boolean movesRows() {
        return movesRows;
    }

    void create() {
        numbered = true;
        require(tokens.is("("));
        list(() -> element(false));
        while (!tokens.atEnd()) {
            // Its columns come from a query.
            require(!tokens.takePhrase("AS", "SELECT")
                    && !tokens.takePhrase("AS", "WITH")
                    && !tokens.takePhrase("AS", "(", "SELECT"));
            if (tokens.takePhrase("ORGANIZATION", "INDEX")) {
                numbered = false;
                divided = true;
            } else {
                numbered &= !tokens.is("CLUSTER");
                divided |= tokens.is("PARTITION");
                tokens.skip();
            }
        }
    }

    void alter() {
        while (!tokens.atEnd()) {
            if (isOnPartitions()) {
                divided = true;
                return;
            } else if (tokens.take("ADD")) {
                list(() -> element(true));
            } else if (tokens.take("MODIFY")) {
                list(this::modify);
            } else if (tokens.take("DROP")) {
                drop();
            } else if (tokens.takePhrase("SET", "UNUSED")) {
                tokens.take("COLUMN");
                list(() -> setUnused(tokens.next()));
            } else if (tokens.takePhrase("RENAME", "COLUMN")) {
                rename();
            } else {
                tokens.skip();
            }
        }
    }

    private boolean isOnPartitions() {
        int start = tokens.offset();
        boolean unlogged = tokens.is("DROP", "TRUNCATE", "EXCHANGE");
        tokens.skip();
        boolean found = tokens.take("PARTITION", "PARTITIONS", "SUBPARTITION", "SUBPARTITIONS") && !isAtType();
        tokens.rewind(start);
        movesRows = found && unlogged;
        return found;
    }

    /** Most keywords may be a column's name, which shows in the type that follows. */
    private boolean isAtType() {
        int start = tokens.offset();
        boolean found = DataType.read(tokens).kind() != OracleType.OTHER;
        tokens.rewind(start);
        return found;
    }

    /** One item, or several in parentheses. */
    private void list(Runnable item) {
        boolean several = tokens.take("(");
        do {
            item.run();
        } while (several && tokens.take(","));
        require(!several || tokens.take(")"));
    }

    /** Steps over something that is no column, if it starts here with one of these words. */
    private boolean skipOther(String... words) {
        int start = tokens.offset();
        boolean other = tokens.take(words) && !isAtType();
        if (other) {
            skipElement();
        } else {
            tokens.rewind(start);
        }
        return other;
    }

    private void skipElement() {
        while (!tokens.atEnd() && !tokens.is(ELEMENT_ENDS)) {
            if (!tokens.takePhrase("DELETE", "SET", "NULL")) {
                tokens.skip();
            }
        }
    }

    private void element(boolean added) {
        if (tokens.take("CONSTRAINT")) {
            tokens.next();
        }
        if (tokens.takePhrase("PRIMARY", "KEY")) {
            List<String> names = new ArrayList<>();
            list(() -> names.add(
                    columns.isEmpty() || !added
                            ? tokens.next()
                            : columns.get(indexOf(tokens.next())).name()));
            key = names;
            skipElement();
        } else if (tokens.takePhrase("PERIOD", "FOR")) {
            // It may add hidden columns.
            numbered = false;
            skipElement();
        } else if (!skipOther("UNIQUE", "FOREIGN", "CHECK", "SUPPLEMENTAL", "OVERFLOW", "SCOPE", "CLUSTERING")) {
            String name = tokens.next();
            require(columns.stream().noneMatch(column -> column.name().equals(name)));
            boolean typed = !tokens.is(NO_TYPE) && !tokens.is(ELEMENT_ENDS);
            OracleColumn column = attributes(
                    new OracleColumn(name, DataType.read(typed ? tokens : new SqlTokens("")), Role.PLAIN, true, null));
            require(typed || column.role() == Role.VIRTUAL);
            // To add a default without touching old rows, Oracle may first add a hidden column.
            numbered &= !column.isStored()
                    || (column.type().kind().keepsLayoutPlain()
                            && !(added && column.nullable() && column.defaultValue() != null));
            numbered &=
                    columns.stream().noneMatch(earlier -> earlier.type().name().startsWith("LONG"));
            columns.add(column);
        }
    }

    private void modify() {
        if (skipOther(
                "CONSTRAINT",
                "PRIMARY",
                "UNIQUE",
                "DEFAULT",
                "LOB",
                "NESTED",
                "VARRAY",
                "COLUMN",
                "CLUSTERING",
                "OPAQUE")) {
            return;
        }
        int index = indexOf(tokens.next());
        OracleColumn former = columns.get(index);
        DataType type = tokens.is(NO_TYPE) || tokens.is(ELEMENT_ENDS) ? former.type() : DataType.read(tokens);
        require(type.kind() != OracleType.OTHER || type.equals(former.type()));
        numbered &= type.kind() == former.type().kind() || former.type().kind().keepsLayoutPlain();
        columns.set(
                index,
                attributes(new OracleColumn(
                        former.name(), type, former.role(), former.nullable(), former.defaultValue())));
    }

    private OracleColumn attributes(OracleColumn column) {
        boolean nullable = column.nullable();
        String defaultValue = column.defaultValue();
        Role role = column.role();
        while (!tokens.atEnd() && !tokens.is(ELEMENT_ENDS)) {
            if (tokens.takePhrase("BY", "DEFAULT")) {
                tokens.takePhrase("ON", "NULL");
            } else if (tokens.take("DEFAULT")) {
                nullable &= !tokens.takePhrase("ON", "NULL");
                int start = tokens.offset();
                tokens.skip();
                tokens.skipTo(DEFAULT_ENDS);
                defaultValue = tokens.since(start).equalsIgnoreCase("NULL") ? null : tokens.since(start);
            } else if (tokens.takePhrase("PRIMARY", "KEY")) {
                key = List.of(column.name());
                nullable = false;
            } else if (tokens.takePhrase("NOT", "NULL") || tokens.takePhrase("AS", "IDENTITY")) {
                nullable = false;
            } else if (tokens.take("NULL")) {
                nullable = true;
            } else if (tokens.take("AS")) {
                role = tokens.is("(") ? Role.VIRTUAL : role;
            } else if (!tokens.takePhrase("DELETE", "SET", "NULL")) {
                require(!tokens.is("MATERIALIZED", "STORED"));
                tokens.skip();
            }
        }
        return new OracleColumn(column.name(), column.type(), role, nullable, defaultValue);
    }

    private void drop() {
        if (tokens.takePhrase("PRIMARY", "KEY")) {
            key = List.of();
        } else if (tokens.take("CONSTRAINT")) {
            tokens.next();
            keyInDoubt = true;
        } else if (tokens.take("UNUSED", "COLUMNS")) {
            dropUnused();
        } else if (tokens.take("COLUMN") || tokens.is("(")) {
            list(() -> setUnused(tokens.next()));
            // Oracle drops the unused ones with any other.
            dropUnused();
        }
    }

    private void dropUnused() {
        numbered &= columns.stream().noneMatch(column -> column.role() == Role.HIDDEN);
        columns.removeIf(column -> column.role() == Role.UNUSED);
    }

    private void setUnused(String name) {
        int index = indexOf(name);
        key = key.contains(name) ? List.of() : key;
        if (columns.get(index).isStored()) {
            columns.set(index, columns.get(index).as("", Role.UNUSED));
        } else {
            numbered &= columns.remove(index).role() == Role.VIRTUAL;
        }
    }

    private void rename() {
        String former = tokens.next();
        tokens.take("TO");
        String name = tokens.next();
        int index = indexOf(former);
        columns.set(index, columns.get(index).as(name, columns.get(index).role()));
        key = key.stream().map(part -> part.equals(former) ? name : part).toList();
    }

    private int indexOf(String name) {
        int index = columns.stream().map(OracleColumn::name).toList().indexOf(name);
        require(index >= 0);
        return index;
    }

    private static void require(boolean holds) {
        if (!holds) {
            throw new IllegalArgumentException("The statement cannot be followed");
        }
    }
}
