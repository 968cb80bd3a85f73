package dev.cistern.reader.db2.connection.child;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Memory;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.IntByReference;
import com.sun.jna.ptr.ShortByReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The JNA calls into IBM's client library. All calls share the process's one connection and must come from the same
 * thread.
 */
final class ClientLibrary {
    /** The version of the structs that db2ReadLog is called with: Db2 10.1. */
    private static final int API_VERSION = 10_010_000;

    private static final int ACTION_READ = 1;
    private static final int ACTION_QUERY = 3;
    private static final short SQL_HANDLE_ENV = 1;
    private static final short SQL_HANDLE_DBC = 2;
    private static final short SQL_NTS = -3;
    private static final short SQL_DRIVER_NOPROMPT = 0;
    private static final int SQL_ATTR_ODBC_VERSION = 200;
    private static final int SQL_ATTR_AUTOCOMMIT = 102;
    private static final int SQLSTATE_BYTES = 5;
    private static final int MAX_TOKEN_BYTES = 70;
    private static final short MAX_MESSAGE_BYTES = 1024;

    private final NativeLibrary library;
    private final Memory request = new Memory(StructLayouts.REQUEST_SIZE);
    private final Memory start = new Memory(StructLayouts.LRI_SIZE);
    private final Memory end = new Memory(StructLayouts.LRI_SIZE);
    private final Memory info = new Memory(StructLayouts.INFO_SIZE);
    private final Memory sqlca = new Memory(StructLayouts.SQLCA_SIZE);
    private Memory buffer = new Memory(1);
    private int connection;
    private String message = "";
    private String sqlState = "";

    ClientLibrary(String file) {
        library = NativeLibrary.getInstance(file);
        library.getFunction("db2ReadLog");
        info.clear();
    }

    /** Connects to a catalogued alias or, if the alias is empty, with a connection string. Returns the sqlcode. */
    int connect(String alias, String user, String password, String connectionString) {
        IntByReference environment = new IntByReference();
        IntByReference handle = new IntByReference();
        if (callFails("SQLAllocHandle", SQL_HANDLE_ENV, 0, environment)
                || callFails("SQLSetEnvAttr", environment.getValue(), SQL_ATTR_ODBC_VERSION, new Pointer(3), 0)
                || callFails("SQLAllocHandle", SQL_HANDLE_DBC, environment.getValue(), handle)) {
            return LogReaderProcess.NO_ENVIRONMENT;
        }
        connection = handle.getValue();
        boolean failed = alias.isEmpty()
                ? driverConnectFails(cString(connectionString))
                : connectFails(cString(alias), cString(user), cString(password));
        return failed || callFails("SQLSetConnectAttr", connection, SQL_ATTR_AUTOCOMMIT, new Pointer(1), 0)
                ? readDiagnostics()
                : 0;
    }

    /**
     * Reads from an LRI towards the end of the log, or queries the log's status if {@code bufferBytes} is 0. Returns
     * the sqlcode.
     */
    int readLog(long part1, long part2, int bufferBytes) {
        Stream.of(request, info, sqlca).forEach(Memory::clear);
        request.setInt(StructLayouts.REQUEST_ACTION, bufferBytes == 0 ? ACTION_QUERY : ACTION_READ);
        // With the filter option on, Db2 returns only documented log records, and decompresses compressed rows.
        request.setInt(StructLayouts.REQUEST_FILTER, 1);
        request.setPointer(StructLayouts.REQUEST_INFO, info);
        if (bufferBytes > 0) {
            if (buffer.size() < bufferBytes) {
                buffer.close();
                buffer = new Memory(bufferBytes);
            }
            request.setPointer(StructLayouts.REQUEST_START, writeLri(start, part1, part2));
            request.setPointer(StructLayouts.REQUEST_END, writeLri(end, -1, -1));
            request.setPointer(StructLayouts.REQUEST_BUFFER, buffer);
            request.setInt(StructLayouts.REQUEST_BUFFER_SIZE, bufferBytes);
            library.getFunction("SQLEndTran").invokeInt(new Object[] {SQL_HANDLE_DBC, connection, (short) 0});
        }
        library.getFunction("db2ReadLog").invokeInt(new Object[] {API_VERSION, request, sqlca});
        int length = Math.max(0, Math.min(MAX_TOKEN_BYTES, sqlca.getShort(StructLayouts.SQLCA_TOKENS_LENGTH)));
        // The byte 0xFF separates the SQLCA's message tokens.
        message = new String(sqlca.getByteArray(StructLayouts.SQLCA_TOKENS, length), ISO_8859_1).replace('ÿ', ' ');
        sqlState = new String(sqlca.getByteArray(StructLayouts.SQLCA_STATE, SQLSTATE_BYTES), ISO_8859_1);
        return sqlca.getInt(StructLayouts.SQLCA_CODE);
    }

    /** The message, or the message tokens, of the last sqlcode. */
    String message() {
        return message;
    }

    String sqlState() {
        return sqlState;
    }

    byte[] info() {
        return info.getByteArray(0, StructLayouts.INFO_SIZE);
    }

    /** The log records of the last read, limited to the buffer size that the read requested. */
    byte[] records(int bufferBytes) {
        return buffer.getByteArray(0, Math.max(0, Math.min(bufferBytes, info.getInt(StructLayouts.INFO_BYTES))));
    }

    private boolean connectFails(byte[] alias, byte[] user, byte[] password) {
        return callFails("SQLConnect", connection, alias, SQL_NTS, user, SQL_NTS, password, SQL_NTS);
    }

    private boolean driverConnectFails(byte[] keywords) {
        ShortByReference length = new ShortByReference();
        return callFails(
                "SQLDriverConnect", connection, null, keywords, SQL_NTS, null, (short) 0, length, SQL_DRIVER_NOPROMPT);
    }

    private int readDiagnostics() {
        IntByReference code = new IntByReference();
        ShortByReference length = new ShortByReference();
        byte[] text = new byte[MAX_MESSAGE_BYTES];
        byte[] state = new byte[SQLSTATE_BYTES + 1];
        if (!callFails(
                "SQLGetDiagRec", SQL_HANDLE_DBC, connection, (short) 1, state, code, text, MAX_MESSAGE_BYTES, length)) {
            message = new String(text, 0, Math.max(0, Math.min(MAX_MESSAGE_BYTES - 1, length.getValue())), UTF_8);
            sqlState = new String(state, 0, SQLSTATE_BYTES, ISO_8859_1);
        }
        return code.getValue() < 0 ? code.getValue() : LogReaderProcess.NO_DIAGNOSTICS;
    }

    /** Calls a CLI function. Its result is a 16-bit SQLRETURN, so the upper bits of the register are undefined. */
    private boolean callFails(String function, @Nullable Object... arguments) {
        return (short) library.getFunction(function).invokeInt(arguments) < 0;
    }

    private static Memory writeLri(Memory lri, long part1, long part2) {
        lri.setLong(StructLayouts.LRI_TYPE, 1);
        lri.setLong(StructLayouts.LRI_PART1, part1);
        lri.setLong(StructLayouts.LRI_PART2, part2);
        return lri;
    }

    private static byte[] cString(String text) {
        return (text + "\0").getBytes(UTF_8);
    }
}
