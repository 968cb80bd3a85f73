package dev.cistern.reader.oceanbase.position;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Position;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * All that committed before a time has been stored. Commit times do not come in order, so the ids of what was stored
 * from then on are kept beside it, in the reader's state.
 */
public record OceanBasePosition(String tenant, long micros) implements Position {
    private static final int FORMAT_VERSION = 1;
    private static final String SOURCE_KIND = "oceanbase";

    public static OceanBasePosition decode(Position stored) {
        ByteReader in = new ByteReader(stored.encode());
        if (!in.take(header().toByteArray())) {
            throw CisternException.fatal(
                    "The store's position was not written by this release's OceanBase reader",
                    "Point url at the store's own tenant, or purge the store and create it again");
        }
        return new OceanBasePosition(in.string(), in.varLong());
    }

    @Override
    public byte[] encode() {
        return header().putString(tenant).putVarLong(micros).toByteArray();
    }

    @Override
    public String text() {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS).toString();
    }

    private static ByteWriter header() {
        return new ByteWriter().put(FORMAT_VERSION).putString(SOURCE_KIND);
    }
}
