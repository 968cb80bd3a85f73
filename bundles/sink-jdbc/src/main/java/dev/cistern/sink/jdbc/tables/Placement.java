package dev.cistern.sink.jdbc.tables;

import dev.cistern.api.model.TableId;
import dev.cistern.api.sink.Delivery;
import dev.cistern.sink.jdbc.dialect.Dialect;
import dev.cistern.sink.jdbc.dialect.TableName;
import dev.cistern.sink.jdbc.dialect.Unfit;
import java.net.InetSocketAddress;

/** Says where a source's table is copied to. */
public final class Placement {
    private final Dialect dialect;
    private final String namespace;
    private final Delivery delivery;

    /** A star in the namespace stands for the source's. */
    public Placement(Dialect dialect, String namespace, Delivery delivery) {
        this.dialect = dialect;
        this.namespace = namespace;
        this.delivery = delivery;
    }

    TableName of(TableId source) {
        TableName name = new TableName(namespace.replace("*", source.namespace()), source.table());
        if (name.namespace().equalsIgnoreCase(source.namespace())
                && dialect.hasSchemas() == (source.schema() != null)
                && (!dialect.hasSchemas() || dialect.address().database().equals(source.database()))
                && isTheSource()) {
            throw new Unfit(
                    "its copy would be the source's table itself",
                    "Set the sink's url or schema to another place, which the store does not capture");
        }
        return name;
    }

    private boolean isTheSource() {
        InetSocketAddress target = new InetSocketAddress(
                dialect.address().host(), dialect.address().port());
        return delivery.sourceAddress(dialect.defaultPort())
                .filter(source -> source.equals(target)
                        || (source.getPort() == target.getPort() && isLoopback(source) && isLoopback(target)))
                .isPresent();
    }

    private static boolean isLoopback(InetSocketAddress address) {
        return !address.isUnresolved() && address.getAddress().isLoopbackAddress();
    }
}
