package dev.cistern.example.lines;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.Commit;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.SourceReader;
import dev.cistern.api.transaction.Transaction;
import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/**
 * Follows the file for one connection attempt. Cistern does the buffering, retrying and syncing. The capture thread
 * calls {@link #run}, and any thread may call {@link #abort}.
 */
final class LinesReader implements SourceReader {
    private static final int MAX_LINE_BYTES = 1 << 20;
    private static final List<Column> COLUMNS = List.of(
            new Column("offset", LogicalType.INTEGER, null, "bigint", -1, -1, false, null, List.of()),
            new Column("text", LogicalType.TEXT, null, "text", -1, -1, false, null, List.of()));

    private final Path file;
    private final TableId table;
    private final Capture capture;
    private final RecordWriter writer = new RecordWriter();
    private final CountDownLatch aborted = new CountDownLatch(1);

    LinesReader(Path file, String table, Capture capture) {
        this.file = file;
        this.table = TableId.of("file", table);
        this.capture = capture;
    }

    @Override
    public void run() {
        long offset = capture.storedPosition()
                .map(stored -> Long.parseLong(stored.text()))
                .orElse(0L);
        try (InputStream in = new BufferedInputStream(new FileInputStream(file.toFile()))) {
            if (file.toFile().length() < offset) {
                throw CisternException.fatal(
                        file + " is shorter than the position already read", "Restore it, or create a new store");
            }
            in.skipNBytes(offset);
            capture.started(positionAt(offset));
            follow(in, offset);
        } catch (IOException e) {
            throw CisternException.retry("Cannot read " + e.getMessage(), "Check the path")
                    .because(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void abort() {
        aborted.countDown();
    }

    private void follow(InputStream in, long from) throws IOException, InterruptedException {
        ByteWriter line = new ByteWriter();
        long offset = from;
        while (aborted.getCount() > 0) {
            int next = in.read();
            if (next < 0) {
                capture.caughtUp();
                Thread.sleep(100);
            } else if (next == '\n') {
                long end = offset + line.size() + 1;
                store(line.toString().replaceFirst("\r$", ""), offset, end);
                line.clear();
                offset = end;
            } else if (line.put(next).size() > MAX_LINE_BYTES) {
                throw CisternException.fatal("The line at " + offset + " is longer than 1 MB", "Give a text file");
            }
        }
    }

    private void store(String text, long start, long end) {
        Transaction transaction = capture.transactions().begin("line:" + start, positionAt(start));
        if (capture.includes(table)) {
            // The returned schema omits the columns in exclude.columns, so it may not have the text column.
            TableSchema schema = capture.schemaOf(new TableDefinition(table, COLUMNS, List.of(0)));
            CellWriter cells = writer.start(Op.INSERT, schema).images();
            cells.integer(start);
            if (schema.columns().size() > 1) {
                cells.text(text);
            }
            transaction.add(writer.encoded());
        }
        TransactionInfo info = new TransactionInfo(transaction.id(), System.currentTimeMillis() * 1000, Fields.NONE);
        capture.commit(new Commit(info, Long.toString(end), transaction.commit()), positionAt(end));
    }

    /** Encodes a position as a format version (1) followed by the byte offset of the next line. */
    private static Position positionAt(long offset) {
        return Position.of(new ByteWriter().put(1).putVarLong(offset).toByteArray(), Long.toString(offset));
    }
}
