package dev.cistern.cluster.raft;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.cluster.transport.Json;
import dev.cistern.common.files.AtomicFiles;
import dev.cistern.common.files.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A small JSON file that starts with its CRC32C, and is always replaced whole. */
public record CheckedFile<T>(Path path, Class<T> type) {
    private static final Logger LOG = LoggerFactory.getLogger(CheckedFile.class);

    /** Empty if the file is missing or damaged. The member then gets its content from the others. */
    public Optional<T> read() {
        return LocalFiles.read(path).flatMap(stored -> {
            byte[] json = Arrays.copyOfRange(stored, Math.min(Integer.BYTES, stored.length), stored.length);
            if (Arrays.equals(stored, withChecksum(json))) {
                return Optional.of(Json.read(json, type));
            }
            LOG.warn("{} is damaged", path);
            return Optional.empty();
        });
    }

    public void write(T value) {
        try {
            Files.createDirectories(path.getParent());
            AtomicFiles.write(path, withChecksum(Json.write(value)));
        } catch (IOException e) {
            throw LocalFiles.unusable(path, e);
        }
    }

    private static byte[] withChecksum(byte[] json) {
        CRC32C checksum = new CRC32C();
        checksum.update(json);
        return new ByteWriter()
                .putLittleEndian(checksum.getValue(), Integer.BYTES)
                .put(json)
                .toByteArray();
    }
}
