package dev.cistern.reader.db2.connection;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.common.files.Folders;
import dev.cistern.reader.db2.connection.child.LogReaderProcess;
import dev.cistern.reader.db2.connection.child.StructLayouts;
import dev.cistern.reader.db2.log.Lri;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * The parent's handle on a {@link LogReaderProcess}. IBM's client library runs in a process of its own because the
 * library allows only one connection per process, and because a crash in native code must not end Cistern. One thread
 * sends requests; any thread may call {@link #close}.
 */
final class ChildProcess implements AutoCloseable {
    /** The child's response to one request. {@link LogReaderProcess} describes the protocol. */
    record Response(int sqlcode, String sqlState, String message, ByteReader info, ByteReader records) {
        /** Returns a reader at a field of db2ReadLogInfoStruct. */
        ByteReader infoField(int offset) {
            return new ByteReader(info.array(), offset, StructLayouts.INFO_SIZE - offset);
        }
    }

    /** The child's classes. They are named by text because this bundle cannot link the class that uses JNA. */
    static final List<String> CLASS_FILES = Stream.of("LogReaderProcess", "ClientLibrary", "StructLayouts")
            .map(name -> LogReaderProcess.class.getPackageName().replace('.', '/') + "/" + name + ".class")
            .toList();

    private static final String JNA_JAR = "child/jna.jar";

    private final Path folder;
    private final Process process;
    private final DataOutputStream out;
    private final DataInputStream in;

    /** Starts the child. Its class path is copied to a temporary folder, since a bundle need not exist as a file. */
    ChildProcess(Path library) throws IOException {
        folder = Files.createTempDirectory("cistern-db2-");
        try {
            for (String file :
                    Stream.concat(Stream.of(JNA_JAR), CLASS_FILES.stream()).toList()) {
                try (InputStream code = requireNonNull(ChildProcess.class.getResourceAsStream("/" + file))) {
                    Files.createDirectories(requireNonNull(folder.resolve(file).getParent()));
                    Files.copy(code, folder.resolve(file));
                }
            }
            process = buildCommand(library).start();
        } catch (IOException e) {
            removeFolder();
            throw e;
        }
        out = new DataOutputStream(process.getOutputStream());
        in = new DataInputStream(process.getInputStream());
    }

    /** Sends the credentials through the pipe, since other processes could see command-line arguments. */
    Response connect(String... login) throws IOException {
        for (String part : login) {
            out.writeUTF(part);
        }
        return readResponse(0);
    }

    Response read(Lri from, int bufferBytes) throws IOException {
        out.writeLong(from.part1());
        out.writeLong(from.part2());
        out.writeInt(bufferBytes);
        return readResponse(bufferBytes);
    }

    /** Kills the child if it is still running, and returns its exit code. */
    int terminate() {
        close();
        return process.exitValue();
    }

    @Override
    public synchronized void close() {
        process.destroyForcibly().onExit().join();
        removeFolder();
    }

    private Response readResponse(int maxBytes) throws IOException {
        out.flush();
        if (in.readInt() != LogReaderProcess.MAGIC) {
            throw new IOException("The child process wrote something other than a response");
        }
        int sqlcode = in.readInt();
        String sqlState = in.readUTF();
        String message = in.readUTF();
        byte[] info = new byte[StructLayouts.INFO_SIZE];
        in.readFully(info);
        byte[] records = new byte[Math.max(0, Math.min(maxBytes, in.readInt()))];
        in.readFully(records);
        return new Response(sqlcode, sqlState, message, new ByteReader(info), new ByteReader(records));
    }

    private ProcessBuilder buildCommand(Path library) throws IOException {
        ProcessBuilder command = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx" + (4L * ReadLogApi.MAX_BUFFER_BYTES),
                        "-Xms8m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:-UsePerfData",
                        "-XX:-CreateCoredumpOnCrash",
                        "-XX:+SuppressFatalErrorMessage",
                        "-Djna.nosys=true",
                        "-Djna.tmpdir=" + folder,
                        "-cp",
                        folder + File.pathSeparator + folder.resolve(JNA_JAR),
                        LogReaderProcess.class.getName(),
                        folder.toString())
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        Map<String, String> environment = command.environment();
        // These variables would add JVM options to the child, and make it print a line about them.
        environment.keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        // Code page 1208 is UTF-8.
        environment.put("DB2CODEPAGE", "1208");
        environment.merge(
                "LD_LIBRARY_PATH",
                String.valueOf(library.toRealPath().getParent()),
                (inherited, libraryFolder) -> inherited + File.pathSeparator + libraryFolder);
        return command;
    }

    private void removeFolder() {
        try {
            Folders.deleteTree(folder);
        } catch (IOException e) {
            LoggerFactory.getLogger(ChildProcess.class).warn("Cannot remove {}", folder, e);
        }
    }
}
