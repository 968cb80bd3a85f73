package dev.cistern.storage.mvstore.io;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.common.files.AtomicFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;

/** A file that is replaced whole: a format version, the contents, and a checksum. */
public record ChecksummedFile(Path folder, String name) {
    public Path path() {
        return folder.resolve(name);
    }

    public <T> Optional<T> read(Function<ByteReader, T> decoder) {
        try {
            ByteReader in = Checksums.open(name, Files.readAllBytes(path()));
            StorageErrors.checkVersion(path(), in.u8());
            return Optional.of(decoder.apply(in));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException | RuntimeException e) {
            throw StorageErrors.unreadable(path(), e);
        }
    }

    public void write(ByteWriter contents) {
        try {
            AtomicFiles.write(
                    path(),
                    Checksums.seal(
                            name,
                            new ByteWriter(1).put(StorageErrors.FORMAT_VERSION).put(contents)));
        } catch (IOException e) {
            throw StorageErrors.unwritable(path(), e);
        }
    }
}
