package dev.cistern.storage.mvstore.index;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.common.files.AtomicFiles;
import dev.cistern.storage.mvstore.io.Checksums;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/**
 * An immutable file of sections that are read and checksummed one by one.
 *
 * <pre>
 * directoryLength:4  directory  section*
 * directory = (sectionLength:varint)*  crc32c
 * section   = contents  crc32c
 * </pre>
 *
 * @param salt enters every checksum, so that a file of another log or another format counts as damaged
 */
record SectionFile(Path path, String salt) {
    private static final int DIRECTORY = -1;

    void write(List<ByteWriter> sections) throws IOException {
        ByteWriter lengths = new ByteWriter();
        ByteWriter body = new ByteWriter();
        for (int i = 0; i < sections.size(); i++) {
            byte[] stored = Checksums.append(keyOf(i), sections.get(i));
            lengths.putVarLong(stored.length);
            body.put(stored);
        }
        byte[] directory = Checksums.append(keyOf(DIRECTORY), lengths);
        AtomicFiles.write(
                path,
                new ByteWriter()
                        .putLittleEndian(directory.length, Integer.BYTES)
                        .put(directory)
                        .put(body)
                        .toByteArray());
    }

    /** Returns the position of each section, followed by the end of the last one. */
    int[] readDirectory() throws IOException {
        int length = (int) new ByteReader(read(0, Integer.BYTES)).littleEndian(Integer.BYTES);
        ByteReader lengths = Checksums.verify(keyOf(DIRECTORY), read(Integer.BYTES, length));
        IntStream.Builder positions = IntStream.builder();
        int position = Integer.BYTES + length;
        for (positions.add(position); lengths.hasRemaining(); positions.add(position)) {
            position += lengths.varInt();
        }
        return positions.build().toArray();
    }

    ByteReader readSection(int[] directory, int section) throws IOException {
        return Checksums.verify(keyOf(section), read(directory[section], directory[section + 1] - directory[section]));
    }

    private byte[] read(int position, int length) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
            if (length < 0 || length > file.length() - position) {
                throw new IOException("it is truncated");
            }
            byte[] bytes = new byte[length];
            file.seek(position);
            file.readFully(bytes);
            return bytes;
        }
    }

    private String keyOf(int section) {
        return salt + " " + section;
    }
}
