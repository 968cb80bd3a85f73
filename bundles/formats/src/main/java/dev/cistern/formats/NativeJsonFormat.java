package dev.cistern.formats;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.format.KeyedMessage;
import dev.cistern.api.format.MessageRenderer;
import dev.cistern.api.format.RecordFormat;
import dev.cistern.api.format.RecordOrigin;
import dev.cistern.api.format.RecordRenderer;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.TableSchema;
import java.util.Map;
import org.osgi.service.component.annotations.Component;

/** Cistern's own format: one JSON object per record. */
@Component
public final class NativeJsonFormat implements RecordFormat {
    @Override
    public String name() {
        return "json";
    }

    @Override
    public RecordRenderer newRenderer(RecordOrigin origin) {
        return new NativeJsonRenderer();
    }

    @Override
    public MessageRenderer newMessageRenderer(RecordOrigin origin) {
        NativeJsonRenderer lines = new NativeJsonRenderer();
        ByteWriter keyBuffer = new ByteWriter();
        ByteWriter value = new ByteWriter();
        return (record, out) -> {
            TableSchema schema = record.schema();
            // Snapshot markers are dropped, because they cannot enclose rows that are spread over partitions.
            if (schema == null
                    ? record.op() == Op.MESSAGE
                    : record.op() != Op.SNAPSHOT_BEGIN && record.op() != Op.SNAPSHOT_END) {
                TableRenderer table = schema == null ? null : lines.rendererOf(schema);
                ByteWriter key =
                        table != null && table.hasKey(record.op()) ? table.putKey(record, keyBuffer.clear()) : null;
                lines.render(record, value);
                value.truncate(value.size() - 1);
                out.accept(new KeyedMessage(key, value, key, Map.of()));
                value.clear();
            }
        };
    }
}
