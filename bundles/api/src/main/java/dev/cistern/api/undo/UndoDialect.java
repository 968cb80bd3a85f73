package dev.cistern.api.undo;

import dev.cistern.api.model.Column;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableId;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * The catalogue and the SQL of one source, for one undo. The methods that return SQL need no connection, and still work
 * after {@link #close}. No value may reach their results except as a literal. Not thread-safe.
 */
@ConsumerType
public interface UndoDialect extends AutoCloseable {
    /** Where the log has the changes that a foreign key has caused. */
    enum CascadeRecords {
        AFTER_CAUSE,
        BEFORE_CAUSE,
        /** Before their cause, and marked as derived. */
        DERIVED,
        NONE
    }

    CascadeRecords cascadeRecords();

    /** Returns empty if the source has no such table, or the account cannot see it. */
    Optional<LiveTable> describe(TableId table);

    /** Returns bytes that are equal for two texts exactly if one of the {@link ReferentialConstraint#collations} equates them. */
    byte[] sortKey(String collation, String text);

    /** Quotes a column's name. */
    String quote(String column);

    /** Names a table in an UPDATE, a DELETE or a query. */
    String target(TableId table);

    /**
     * Returns an expression for a cell's value.
     *
     * @throws dev.cistern.api.CisternException of kind {@code CONFLICT} if none would store the same value again
     */
    String literal(Column column, Row row, int index);

    /** A condition that a column of some name equals a cell that is not null. It must be able to use an index. */
    String equalTo(String name, Column column, Row row, int index);

    /** A condition that a column holds exactly the value of a cell that is not null, whatever its collation. */
    String identicalTo(Column column, Row row, int index);

    /** Returns an INSERT of one row, without a semicolon. The lists are separated by commas. */
    String insert(TableId table, String columns, String values);

    /** Rewrites the condition of an UPDATE or DELETE so that it affects at most one row. */
    String limitToOneRow(TableId table, String condition);

    /** Returns the lines that set up the session and begin the transaction. */
    String begin();

    /** Returns the lines that run a statement. Unless it changes a row, the script must fail and change nothing. */
    String requireChange(String statement, String failure);

    /** Returns the lines that lock the matching rows, and make the script fail if there is none. */
    String requireRow(TableId table, String condition, String failure);

    /** Returns the lines that make the script fail if any row matches. */
    String requireNoRow(TableId table, String condition, String failure);

    /** Returns the line that turns foreign keys and their cascades off or on; empty if an ordinary account cannot. */
    Optional<String> setForeignKeys(boolean enforced);

    /** Returns the lines that show a text to whoever runs the script. */
    String warn(String text);

    /** Returns the lines that end the transaction. */
    String commit();

    @Override
    void close();
}
