package dev.cistern.itests.history;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Database;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A server on loopback that speaks for a {@link Model} in a vendor's terms. */
public abstract class StandIn implements Database, AutoCloseable {
    public static final String PASSWORD = "s3cret";

    protected final Model model;

    private final ServerSocket listener =
            Await.unchecked(() -> new ServerSocket(0, 50, InetAddress.getLoopbackAddress()));
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();

    protected StandIn(String mode) {
        model = new Model(mode, this::log);
        threads.submit(() -> {
            while (true) {
                Socket socket = listener.accept();
                sockets.add(socket);
                threads.execute(() -> converse(socket));
            }
        });
    }

    /** Encodes an event. The model is locked meanwhile. */
    protected abstract void log(ModelEvent event);

    /** Talks to one client until it leaves. */
    protected abstract void serve(Socket socket) throws Exception;

    public Model model() {
        return model;
    }

    /** Breaks every connection. */
    public void disconnect() {
        sockets.forEach(socket -> Await.unchecked(() -> {
            socket.close();
            return socket;
        }));
    }

    public int connections() {
        return sockets.size();
    }

    @Override
    public int port() {
        return listener.getLocalPort();
    }

    @Override
    public Connection connect() throws SQLException {
        return model.connect();
    }

    @Override
    public void recreate(String namespace) {
        tables(namespace).forEach(table -> execute("DROP TABLE " + namespace + "." + table));
    }

    @Override
    public List<String> tables(String namespace) {
        return model.tables().stream()
                .filter(table -> table.schema().equals(namespace))
                .map(ModelTable::name)
                .toList();
    }

    @Override
    public List<Map<String, Object>> select(String namespace, String name) {
        ModelTable table = model.table(namespace, name).orElseThrow();
        return model.rows(table).stream().map(table::shown).toList();
    }

    @Override
    public void close() throws IOException, SQLException {
        listener.close();
        disconnect();
        threads.shutdownNow();
        model.close();
    }

    private void converse(Socket socket) {
        try (socket) {
            socket.setTcpNoDelay(true);
            serve(socket);
        } catch (IOException | InterruptedException e) {
            // The client has left.
            return;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        } finally {
            sockets.remove(socket);
        }
    }
}
