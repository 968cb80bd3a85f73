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

/**
 * A loopback server that imitates a database that the tests cannot install. It presents a {@link Model} through the
 * vendor's protocol. Each client is served on its own thread, and the model's lock guards the stand-in's log.
 */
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
                threads.execute(() -> serveAndClose(socket));
            }
        });
    }

    /** Appends an event to the vendor's log. Called with the model's lock held. */
    protected abstract void log(ModelEvent event);

    /** Serves one client until it disconnects. */
    protected abstract void serve(Socket socket) throws Exception;

    public Model model() {
        return model;
    }

    /** Closes every client's connection. */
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
        return model.rows(table).stream().map(table::asInRecord).toList();
    }

    @Override
    public void close() throws IOException, SQLException {
        listener.close();
        disconnect();
        threads.shutdownNow();
        model.close();
    }

    private void serveAndClose(Socket socket) {
        try (socket) {
            socket.setTcpNoDelay(true);
            serve(socket);
        } catch (IOException | InterruptedException e) {
            // The client has disconnected, or the stand-in is closing.
            return;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        } finally {
            sockets.remove(socket);
        }
    }
}
