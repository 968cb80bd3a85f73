package dev.cistern.cluster.raft;

import dev.cistern.api.CisternException;
import dev.cistern.cluster.members.Deadline;
import dev.cistern.cluster.members.MemberService;
import dev.cistern.cluster.transport.Member;
import dev.cistern.common.files.Folders;
import dev.cistern.common.files.LocalFiles;
import java.io.EOFException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/** Moves files between members: one exports them into a folder of its own, and the other reads them in pieces. Thread-safe. */
public final class Transfers {
    private static final int PIECE_BYTES = 1 << 20;
    private static final Duration IDLE_TIMEOUT = Duration.ofMinutes(1);

    private final Path folder;
    private final Function<Member, MemberService> services;
    private final Map<UUID, Deadline> exports = new ConcurrentHashMap<>();

    /** Deletes what an earlier run left in the folder. */
    public Transfers(Path folder, Function<Member, MemberService> services) {
        this.folder = folder;
        this.services = services;
        LocalFiles.deleteTree(folder);
    }

    /** Has files written into an empty folder, and keeps them until they are read or their reader has gone. */
    public MemberService.Export export(long term, long index, Consumer<Path> writer) {
        UUID id = UUID.randomUUID();
        Path target = folderOf(id);
        try {
            writer.accept(Files.createDirectories(target));
            Map<String, Long> files = new TreeMap<>();
            for (String name : Folders.listNames(target)) {
                files.put(name, Files.size(target.resolve(name)));
            }
            exports.put(id, Deadline.after(IDLE_TIMEOUT));
            return new MemberService.Export(id, term, index, files);
        } catch (IOException e) {
            throw LocalFiles.unusable(target, e);
        } finally {
            if (!exports.containsKey(id)) {
                LocalFiles.deleteTree(target);
            }
        }
    }

    public byte[] read(UUID export, String name, long position) {
        if (exports.replace(export, Deadline.after(IDLE_TIMEOUT)) == null) {
            throw CisternException.retry("The transfer has expired", "Cistern starts it again");
        }
        Path path = fileIn(folderOf(export), name);
        try (InputStream file = Files.newInputStream(path)) {
            file.skipNBytes(position);
            return file.readNBytes(PIECE_BYTES);
        } catch (IOException e) {
            throw LocalFiles.unusable(path, e);
        }
    }

    public void end(UUID export) {
        exports.remove(export);
        LocalFiles.deleteTree(folderOf(export));
    }

    public void endAbandoned() {
        exports.forEach((id, idle) -> {
            if (idle.hasPassed()) {
                end(id);
            }
        });
    }

    /** Fetches another member's export into a folder, syncs the files, and passes them to the installer. */
    public <T> T download(
            Member source,
            Function<MemberService, MemberService.Export> request,
            BiFunction<MemberService.Export, Path, T> installer) {
        MemberService service = services.apply(source);
        MemberService.Export export = request.apply(service);
        Path target = folderOf(export.id());
        try {
            try {
                Files.createDirectories(target);
                for (Map.Entry<String, Long> file : export.files().entrySet()) {
                    fetch(service, export.id(), file.getKey(), file.getValue());
                }
            } finally {
                service.endExport(export.id());
            }
            return installer.apply(export, target);
        } catch (IOException e) {
            throw LocalFiles.unusable(folder, e);
        } finally {
            LocalFiles.deleteTree(target);
        }
    }

    private void fetch(MemberService service, UUID export, String name, long size) throws IOException {
        try (FileOutputStream out =
                new FileOutputStream(fileIn(folderOf(export), name).toFile())) {
            for (long position = 0; position < size; ) {
                byte[] piece = service.read(export, name, position);
                if (piece.length == 0) {
                    throw new EOFException(name + " has shrunk");
                }
                out.write(piece);
                position += piece.length;
            }
            out.getFD().sync();
        }
    }

    private Path folderOf(UUID export) {
        return folder.resolve(export.toString());
    }

    private static Path fileIn(Path exported, String name) {
        if (!name.matches("\\w[\\w.-]*")) {
            throw CisternException.invalid("An exported file cannot be named " + name, "Report it as a bug");
        }
        return exported.resolve(name);
    }
}
