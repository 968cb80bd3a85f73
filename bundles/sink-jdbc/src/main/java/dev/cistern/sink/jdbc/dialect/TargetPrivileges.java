package dev.cistern.sink.jdbc.dialect;

import dev.cistern.sink.jdbc.connection.TargetConnection;
import java.sql.SQLException;
import java.util.List;

/** The privileges that a sink's account needs in one kind of target. */
public interface TargetPrivileges {
    /** The statement that creates the account, with a placeholder for its password. */
    String createAccount();

    /** The statements that give the account all that it needs. */
    List<String> grants();

    /**
     * Lists what the connected account lacks.
     *
     * @param namespace where the sink puts its tables; a star stands for the source's namespace
     */
    List<String> missing(TargetConnection connection, String namespace) throws SQLException;
}
