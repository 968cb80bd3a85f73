package dev.cistern.sink.jdbc.tables;

import dev.cistern.api.model.TableId;
import dev.cistern.api.sink.SinkContext;
import dev.cistern.sink.jdbc.connection.TargetConnection;
import dev.cistern.sink.jdbc.dialect.Dialect;
import dev.cistern.sink.jdbc.dialect.TableName;
import dev.cistern.sink.jdbc.dialect.TargetMismatchException;
import java.net.InetSocketAddress;
import java.sql.SQLException;

/** Maps a source table to the name of its target table. */
public final class TableNameMapper {
    private final Dialect dialect;
    private final String namespace;
    private final SinkContext context;
    private String instance = "";

    /** A star in {@code namespace} stands for the source table's namespace. */
    public TableNameMapper(Dialect dialect, String namespace, SinkContext context) {
        this.dialect = dialect;
        this.namespace = namespace;
        this.context = context;
    }

    /** Reads the target server's identity. Call this after connecting and before mapping any name. */
    public void identifyTarget(TargetConnection connection) throws SQLException {
        instance = dialect.instanceName(connection);
    }

    /** Refuses a target table that the store would capture, since the changes would loop. */
    TableName targetOf(TableId source) {
        TableName name = new TableName(namespace.replace("*", source.namespace()), source.table());
        boolean sameDatabase = dialect.product().hasSchemas()
                ? source.schema() != null && dialect.address().database().equals(source.database())
                : source.schema() == null;
        if (sameDatabase && isSourceServer()) {
            boolean itself = name.namespace().equalsIgnoreCase(source.namespace());
            if (itself || context.captures(inSameDatabase(source, name.namespace(), name.table()))) {
                throw new TargetMismatchException(
                        itself
                                ? "its copy would be the source's table itself"
                                : "the store would capture its copy " + name + ", and the sink would copy that again",
                        "Set the sink's url or schema to a location that the store does not capture"
                                + (itself ? "" : ", or add " + name.namespace() + ".* to the store's exclude"));
            }
        }
        return name;
    }

    /** Names another table of the same PostgreSQL database or, for a source without schemas, of the same server. */
    static TableId inSameDatabase(TableId source, String namespace, String table) {
        return source.schema() == null
                ? TableId.of(namespace, table)
                : new TableId(source.database(), namespace, table);
    }

    private boolean isSourceServer() {
        return context.sourceIdentity().orElse("").lines().anyMatch(instance::equals) || hasSourceAddress();
    }

    private boolean hasSourceAddress() {
        InetSocketAddress target = new InetSocketAddress(
                dialect.address().host(), dialect.address().port());
        return context.sourceAddress(dialect.product().defaultPort())
                .filter(source -> source.equals(target)
                        || (source.getPort() == target.getPort() && isLoopback(source) && isLoopback(target)))
                .isPresent();
    }

    private static boolean isLoopback(InetSocketAddress address) {
        return !address.isUnresolved() && address.getAddress().isLoopbackAddress();
    }
}
