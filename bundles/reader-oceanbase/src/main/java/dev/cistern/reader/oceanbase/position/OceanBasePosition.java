package dev.cistern.reader.oceanbase.position;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.Position;
import dev.cistern.support.capture.PositionFormat;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * A time before which every committed transaction has been stored. Transactions do not arrive in order of commit time,
 * so later ones may have been stored too; {@link StoredTransactionIds} keeps their ids.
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
