package dev.cistern.itests.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Workspace;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.function.Consumer;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;

/** The server side of {@link StandInDriver}, and helpers for the H2 databases that hold the stand-ins' catalogues. */
public final class SqlEndpoint {
    private static Path driverFolder;

    /** Executes the statements of one connection. */
    public interface StatementHandler {
        void execute(String sql, List<Object> parameters, Consumer<Object[]> rows) throws SQLException;
    }

    private SqlEndpoint() {}

    /** Returns a folder that holds {@link StandInDriver} as a jar, for a store's {@code driver.folder}. */
    public static synchronized Path driverFolder() {
        if (driverFolder == null) {
            driverFolder = Workspace.scratch("stand-in-driver");
            String classFile = StandInDriver.class.getName().replace('.', '/') + ".class";
            try (JarOutputStream jar =
                            new JarOutputStream(Files.newOutputStream(driverFolder.resolve("stand-in.jar")));
                    InputStream code = StandInDriver.class.getResourceAsStream("/" + classFile)) {
                jar.putNextEntry(new JarEntry(classFile));
                code.transferTo(jar);
                jar.putNextEntry(new JarEntry("META-INF/services/" + Driver.class.getName()));
                jar.write(StandInDriver.class.getName().getBytes(UTF_8));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return driverFolder;
    }

    /** Serves one connection until it closes. {@code badLogin} is the vendor's error for a wrong password. */
    public static void serve(
            InputStream input, OutputStream output, Model model, SQLException badLogin, StatementHandler handler)
            throws IOException, ClassNotFoundException {
        ObjectOutputStream out = new ObjectOutputStream(new BufferedOutputStream(output));
        out.flush();
        ObjectInputStream in = new ObjectInputStream(new BufferedInputStream(input));
        ModelWriter writer = new ModelWriter(model);
        for (boolean first = true; ; first = false) {
            String sql = (String) in.readObject();
            List<Object> parameters = List.of((Object[]) in.readObject());
            Object end = null;
            try {
                if (first && !sql.equals(StandIn.PASSWORD)) {
                    throw badLogin;
                } else if (!first && !writer.execute(sql, parameters, row -> write(out, row))) {
                    handler.execute(sql, parameters, row -> write(out, row));
                }
            } catch (SQLException e) {
                end = new SQLException(e.getMessage(), e.getSQLState(), e.getErrorCode());
            } catch (UncheckedIOException e) {
                throw e.getCause();
            }
            out.writeObject(end);
            out.reset();
            out.flush();
        }
    }

    /** Runs SQL on H2, which holds a stand-in's catalogue, so that the reader's queries are really evaluated. */
    public static List<Object[]> run(Connection h2, String sql, Object... parameters) throws SQLException {
        List<Object[]> rows = new ArrayList<>();
        try (PreparedStatement statement = h2.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setObject(i + 1, parameters[i]);
            }
            for (ResultSet result = statement.execute() ? statement.getResultSet() : null;
                    result != null && result.next(); ) {
                Object[] row = new Object[result.getMetaData().getColumnCount()];
                for (int i = 0; i < row.length; i++) {
                    Object value = result.getObject(i + 1);
                    row[i] = value instanceof Clob
                            ? result.getString(i + 1)
                            : value instanceof Timestamp time ? time.toLocalDateTime() : value;
                }
                rows.add(row);
            }
        }
        return rows;
    }

    /** Inserts a row into an H2 table. */
    public static void insert(Connection h2, String table, Object... values) {
        Await.unchecked(
                () -> run(h2, "INSERT INTO " + table + " VALUES (?" + ", ?".repeat(values.length - 1) + ")", values));
    }

    /** Creates an in-memory H2 database, and runs a script from the test resources in it. */
    public static Connection catalogue(String mode, String script) {
        return Await.unchecked(() -> {
            Connection h2 =
                    new org.h2.Driver().connect("jdbc:h2:mem:;NON_KEYWORDS=VALUE;MODE=" + mode, new Properties());
            try (Statement statement = h2.createStatement()) {
                statement.execute(Files.readString(Workspace.resource(script)));
            }
            return h2;
        });
    }

    private static void write(ObjectOutputStream out, Object[] row) {
        try {
            out.writeObject(row);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
