package dev.cistern.storage.mvstore.io;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.common.files.AtomicFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.BiFunction;

/** A small file that ends with a checksum, and that is always replaced whole by an atomic rename. */
public record ChecksummedFile(Path folder, String name) {
    public Path path() {
        return folder.resolve(name);
    }

    /** Verifies and decodes the file; empty if it does not exist. The decoder gets the path for its messages. */
    public <T> Optional<T> read(BiFunction<Path, ByteReader, T> decoder) {
        try {
            return Optional.of(decoder.apply(path(), Checksums.verify(name, Files.readAllBytes(path()))));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException | RuntimeException e) {
            throw StorageErrors.unreadable(path(), e);
        }
    }

    public void write(ByteWriter contents) {
        try {
            AtomicFiles.write(path(), Checksums.append(name, contents));
        } catch (IOException e) {
            throw StorageErrors.unwritable(path(), e);
        }
    }
}
