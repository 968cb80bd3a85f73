package dev.cistern.runtime.snapshot;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableSchema;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;

/**
 * Holds the {@linkplain LogRecord#isDeleteBeforeSnapshot deletes before a snapshot} in a temporary file until they are
 * appended. Consumers can have far more rows than the table has, if the source did not log its deletes. Not thread-safe.
 */
final class SpooledDeletes implements AutoCloseable {
    private final FileChannel file;
    private final DataOutputStream out;
    private long count;

    SpooledDeletes() {
        try {
            file = FileChannel.open(
                    Files.createTempFile("cistern-deletes", null),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        } catch (IOException e) {
            throw failure(e);
        }
        out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file)));
    }

    void add(byte[] row) {
        try {
            out.writeInt(row.length);
            out.write(row);
            count++;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    void drainTo(ChangeSink records, TableSchema schema) {
        RecordWriter writer = new RecordWriter();
        try {
            out.flush();
            DataInputStream in =
                    new DataInputStream(new BufferedInputStream(Channels.newInputStream(file.position(0))));
            for (long i = 0; i < count; i++) {
                writer.start(Op.DELETE, schema)
                        .field(Field.DERIVED, 1)
                        .field(Field.SNAPSHOT_FOLLOWS, 1)
                        .images()
                        .copy(Row.of(in.readNBytes(in.readInt())));
                records.accept(writer.encoded());
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private static CisternException failure(IOException cause) {
        return CisternException.retry(
                        "The table's old rows cannot be buffered in " + System.getProperty("java.io.tmpdir") + ": "
                                + cause.getMessage(),
                        "Check that disk and its free space")
                .because(cause);
    }
}
