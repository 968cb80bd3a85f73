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

/** The calls into IBM's client library. They use the process's one connection, and must stay on one thread. */
final class ClientLibrary {
    private static final int VERSION = 10_010_000;
    private static final int READ = 1;
    private static final int QUERY = 3;
    private static final short ENVIRONMENT = 1;
    private static final short CONNECTION = 2;
    private static final short NUL_TERMINATED = -3;
    private static final short NO_PROMPT = 0;
    private static final int ODBC_VERSION = 200;
    private static final int AUTOCOMMIT = 102;
    private static final int MAX_TOKENS = 70;
    private static final short MAX_MESSAGE = 1024;

    private final NativeLibrary library;
    private final Memory request = new Memory(StructLayouts.REQUEST_SIZE);
    private final Memory start = new Memory(StructLayouts.LRI_SIZE);
    private final Memory end = new Memory(StructLayouts.LRI_SIZE);
    private final Memory info = new Memory(StructLayouts.INFO_SIZE);
    private final Memory sqlca = new Memory(StructLayouts.SQLCA_SIZE);
    private Memory buffer = new Memory(1);
    private int connection;
    private String message = "";

    ClientLibrary(String file) {
        library = NativeLibrary.getInstance(file);
        library.getFunction("db2ReadLog");
        info.clear();
    }

    /** Connects to a catalogued alias, or if that is empty by a connection string. Returns the sqlcode. */
    int connect(String alias, String user, String password, String connectionString) {
        IntByReference environment = new IntByReference();
        IntByReference handle = new IntByReference();
        if (fails("SQLAllocHandle", ENVIRONMENT, 0, environment)
                || fails("SQLSetEnvAttr", environment.getValue(), ODBC_VERSION, new Pointer(3), 0)
                || fails("SQLAllocHandle", CONNECTION, environment.getValue(), handle)) {
            return LogReaderProcess.NO_ENVIRONMENT;
        }
        connection = handle.getValue();
        boolean refused = alias.isEmpty()
                ? fails(
                        "SQLDriverConnect",
                        connection,
                        Pointer.NULL,
                        text(connectionString),
                        NUL_TERMINATED,
                        Pointer.NULL,
                        (short) 0,
                        new ShortByReference(),
                        NO_PROMPT)
                : fails(
                        "SQLConnect",
                        connection,
                        text(alias),
                        NUL_TERMINATED,
                        text(user),
                        NUL_TERMINATED,
                        text(password),
                        NUL_TERMINATED);
        return refused || fails("SQLSetConnectAttr", connection, AUTOCOMMIT, new Pointer(1), 0) ? diagnose() : 0;
    }

    /** Reads from a position to the end of the log, or with a size of 0 asks for the log's status. Returns the sqlcode. */
    int readLog(long part1, long part2, int size) {
        Stream.of(request, info, sqlca).forEach(Memory::clear);
        request.setInt(StructLayouts.REQUEST_ACTION, size == 0 ? QUERY : READ);
        // Only with the filter are the records the documented ones, and compressed rows expanded.
        request.setInt(StructLayouts.REQUEST_FILTER, 1);
        request.setPointer(StructLayouts.REQUEST_INFO, info);
        if (size > 0) {
            if (buffer.size() < size) {
                buffer.close();
                buffer = new Memory(size);
            }
            request.setPointer(StructLayouts.REQUEST_START, lri(start, part1, part2));
            request.setPointer(StructLayouts.REQUEST_END, lri(end, -1, -1));
            request.setPointer(StructLayouts.REQUEST_BUFFER, buffer);
            request.setInt(StructLayouts.REQUEST_BUFFER_SIZE, size);
            library.getFunction("SQLEndTran").invokeInt(new Object[] {CONNECTION, connection, (short) 0});
        }
        library.getFunction("db2ReadLog").invokeInt(new Object[] {VERSION, request, sqlca});
        int length = Math.max(0, Math.min(MAX_TOKENS, sqlca.getShort(StructLayouts.SQLCA_TOKENS_LENGTH)));
        // The byte 0xFF separates the tokens.
        message = new String(sqlca.getByteArray(StructLayouts.SQLCA_TOKENS, length), ISO_8859_1).replace('ÿ', ' ');
        return sqlca.getInt(StructLayouts.SQLCA_CODE);
    }

    /** The text that goes with the last sqlcode. */
    String message() {
        return message;
    }

    byte[] info() {
        return info.getByteArray(0, StructLayouts.INFO_SIZE);
    }

    /** What the last read gave, as far as the buffer of that size can hold it. */
    byte[] records(int size) {
        return buffer.getByteArray(0, Math.max(0, Math.min(size, info.getInt(StructLayouts.INFO_BYTES))));
    }

    private int diagnose() {
        IntByReference code = new IntByReference();
        ShortByReference length = new ShortByReference();
        byte[] text = new byte[MAX_MESSAGE];
        if (!fails("SQLGetDiagRec", CONNECTION, connection, (short) 1, new byte[6], code, text, MAX_MESSAGE, length)) {
            message = new String(text, 0, Math.max(0, Math.min(MAX_MESSAGE - 1, length.getValue())), UTF_8);
        }
        return code.getValue() < 0 ? code.getValue() : LogReaderProcess.UNEXPLAINED;
    }

    /** These functions return a short, whose upper half in the register is undefined. */
    private boolean fails(String function, @Nullable Object... arguments) {
        return (short) library.getFunction(function).invokeInt(arguments) < 0;
    }

    private static Memory lri(Memory lri, long part1, long part2) {
        lri.setLong(StructLayouts.LRI_TYPE, 1);
        lri.setLong(StructLayouts.LRI_PART1, part1);
        lri.setLong(StructLayouts.LRI_PART2, part2);
        return lri;
    }

    private static byte[] text(String text) {
        return (text + "\0").getBytes(UTF_8);
    }
}
