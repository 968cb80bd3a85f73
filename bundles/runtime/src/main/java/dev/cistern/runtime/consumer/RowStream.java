package dev.cistern.runtime.consumer;

import dev.cistern.api.admin.RecordStream;
import dev.cistern.api.admin.RowsRequest;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.format.RecordFormat;
import dev.cistern.api.format.RecordRenderer;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.rows.KeptRows;
import dev.cistern.api.rows.RowsView;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.runtime.search.HistoryMemory;
import dev.cistern.runtime.search.RowQuery;
import dev.cistern.runtime.state.SourceKindState;
import java.time.Duration;

/** Renders kept rows for one consumer, as {@code read} records. Not thread-safe. */
public final class RowStream implements RecordStream {
    private static final int BATCH_BYTES = 64 << 10;

    /** A store lists its source's tables just after it starts, so a request waits this often for that. */
    private static final int LISTING_POLLS = 20;

    private static final long LISTING_POLL_MILLIS = 100;

    private final String logId;
    private final RowsView view;
    private final RowQuery records;
    private final RecordRenderer renderer;

    private RowStream(String logId, RowsView view, RowQuery records, RecordRenderer renderer) {
        this.logId = logId;
        this.view = view;
        this.renderer = renderer;
        this.records = records;
    }

    /** Refuses the request unless every table that it asks for is kept and complete. */
    public static RecordStream open(
            String store,
            ChangeLog log,
            KeptRows rows,
            RowSelection selection,
            RowsRequest request,
            RecordFormat format)
            throws InterruptedException {
        RecordRenderer renderer = format.newRenderer(SourceKindState.originOf(store, log));

        RowsView view = rows.openView();
        for (int poll = 0;
                poll < LISTING_POLLS
                        && !view.isListed()
                        && (selection.keep().isPresent() || !view.tables().isEmpty());
                poll++) {
            view.close();
            Thread.sleep(LISTING_POLL_MILLIS);
            view = rows.openView();
        }
        try {
            return new RowStream(
                    log.id(),
                    view,
                    new RowQuery(log, view, selection.tablesIn(view), selection.wanted(), request, new HistoryMemory()),
                    renderer);
        } catch (RuntimeException e) {
            view.close();
            throw e;
        }
    }

    @Override
    public String logId() {
        return logId;
    }

    @Override
    public long nextOffset() {
        return records.nextOffset();
    }

    @Override
    public boolean read(ByteWriter lines, Duration timeout) {
        int fullSize = lines.size() + BATCH_BYTES;
        while (lines.size() < fullSize) {
            LogRecord record = records.next();
            if (record == null) {
                return false;
            }
            renderer.render(record, lines);
        }
        return true;
    }

    @Override
    public void close() {
        records.close();
        view.close();
    }
}
