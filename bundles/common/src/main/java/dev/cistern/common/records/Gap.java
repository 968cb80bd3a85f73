package dev.cistern.common.records;

import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.Commit;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.model.TransactionInfo;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A notice to consumers that changes may be missing from the log.
 *
 * @param table the affected table; null if any table may be affected
 * @param isOfNewTable see {@link Field#NEW_TABLE}
 */
public record Gap(@Nullable TableSchema table, String reason, boolean isOfNewTable) {
    public Gap(@Nullable TableSchema table, String reason) {
        this(table, reason, false);
    }

    /** Returns a synthetic transaction that contains only the given gaps. */
    public static Commit toCommit(List<Gap> gaps, String position, long timeMillis) {
        TransactionInfo info =
                new TransactionInfo(TransactionInfo.GAP_PREFIX + UUID.randomUUID(), timeMillis * 1000, Fields.NONE);
        RecordWriter writer = new RecordWriter();
        return new Commit(info, position, records -> gaps.forEach(gap -> gap.writeTo(records, writer)));
    }

    public void writeTo(ChangeSink records, RecordWriter writer) {
        records.accept((table == null ? writer.start(Op.GAP) : writer.start(Op.GAP, table))
                .field(Field.REASON, reason)
                .fields(isOfNewTable ? Fields.NONE.with(Field.NEW_TABLE, 1) : Fields.NONE)
                .encoded());
    }
}
