package dev.cistern.reader.oceanbase.position;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.Position;
import dev.cistern.support.capture.PositionFormat;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * All that committed before a time has been stored. Commit times do not come in order, so the ids of what was stored
 * from then on are kept beside it, in the reader's state.
 */
public record OceanBasePosition(String tenant, long micros) implements Position {
    private static final PositionFormat FORMAT = new PositionFormat(1, "oceanbase", "OceanBase");

    public static OceanBasePosition decode(Position stored) {
        ByteReader in = FORMAT.reader(stored);
        return new OceanBasePosition(in.string(), in.varLong());
    }

    @Override
    public byte[] encode() {
        return FORMAT.writer().putString(tenant).putVarLong(micros).toByteArray();
    }

    @Override
    public String text() {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS).toString();
    }
}
