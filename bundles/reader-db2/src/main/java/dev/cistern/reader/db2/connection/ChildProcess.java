package dev.cistern.reader.db2.connection;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.reader.db2.connection.child.LogReaderProcess;
import dev.cistern.reader.db2.connection.child.StructLayouts;
import dev.cistern.reader.db2.position.Lri;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** The process in which IBM's library runs, since that allows one connection per process and may crash. */
final class ChildProcess implements AutoCloseable {
    /** The library's answer to one request. */
    record Answer(int sqlcode, String message, ByteReader info, ByteReader records) {
        /** A field of db2ReadLogInfoStruct. */
        ByteReader field(int offset) {
            return new ByteReader(info.array(), offset, StructLayouts.INFO_SIZE - offset);
        }
    }

    private static final String JNA = "child/jna.jar";

    private final Path folder;
    private final Process process;
    private final DataOutputStream out;
    private final DataInputStream in;

    /** Its code goes into a folder of its own, since a bundle need not be a file. */
    ChildProcess(Path library) throws IOException {
        folder = Files.createTempDirectory("cistern-db2-");
        try {
            for (String file : List.of(JNA, classFile("Child"), classFile("Library"))) {
                try (InputStream code = requireNonNull(ChildProcess.class.getResourceAsStream("/" + file))) {
                    Files.createDirectories(requireNonNull(folder.resolve(file).getParent()));
                    Files.copy(code, folder.resolve(file));
                }
            }
            process = command(library).start();
        } catch (IOException e) {
            removeFolder();
            throw e;
        }
        out = new DataOutputStream(process.getOutputStream());
        in = new DataInputStream(process.getInputStream());
    }

    /** The login goes through the pipe, so that no other process sees it. */
    Answer connect(String... login) throws IOException {
        for (String part : login) {
            out.writeUTF(part);
        }
        return answer(0);
    }

    Answer read(Lri from, int bufferBytes) throws IOException {
        out.writeLong(from.part1());
        out.writeLong(from.part2());
        out.writeInt(bufferBytes);
        return answer(bufferBytes);
    }

    /** Ends it, and returns its exit code. */
    int end() {
        close();
        return process.exitValue();
    }

    /** May be called from any thread. */
    @Override
    public synchronized void close() {
        process.destroyForcibly().onExit().join();
        removeFolder();
    }

    private Answer answer(int maxBytes) throws IOException {
        out.flush();
        if (in.readInt() != LogReaderProcess.MAGIC) {
            throw new IOException("It wrote something that is no answer");
        }
        int sqlcode = in.readInt();
        String message = in.readUTF();
        byte[] info = new byte[StructLayouts.INFO_SIZE];
        in.readFully(info);
        byte[] records = new byte[Math.max(0, Math.min(maxBytes, in.readInt()))];
        in.readFully(records);
        return new Answer(sqlcode, message, new ByteReader(info), new ByteReader(records));
    }

    private ProcessBuilder command(Path library) throws IOException {
        ProcessBuilder command = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx" + (4L * ReadLogApi.MAX_BUFFER_BYTES),
                        "-Xms8m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:-UsePerfData",
                        "-XX:-CreateCoredumpOnCrash",
                        "-Djna.nosys=true",
                        "-Djna.tmpdir=" + folder,
                        "-cp",
                        folder + File.pathSeparator + folder.resolve(JNA),
                        LogReaderProcess.class.getName())
                .directory(folder.toFile())
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        Map<String, String> environment = command.environment();
        // These would add options, and a line of output, to the child.
        environment.keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        environment.put("DB2CODEPAGE", "1208");
        environment.merge(
                "LD_LIBRARY_PATH",
                String.valueOf(library.toRealPath().getParent()),
                (given, own) -> given + File.pathSeparator + own);
        return command;
    }

    private void removeFolder() {
        try (Stream<Path> files = Files.exists(folder) ? Files.walk(folder) : Stream.empty()) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(ChildProcess.class).warn("Cannot remove {}", folder, e);
        }
    }

    /** By name, since this bundle cannot load the class that uses JNA. */
    private static String classFile(String name) {
        return LogReaderProcess.class.getPackageName().replace('.', '/') + "/" + name + ".class";
    }
}
