package dev.cistern.sink.jdbc.dialect;

import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** A byte array that is compared by content, so that it can be part of a row's key. */
public final class BinaryValue {
    public final byte[] array;

    public BinaryValue(byte[] array) {
        this.array = array;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BinaryValue bytes && Arrays.equals(array, bytes.array);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(array);
    }

    /** Returns PostgreSQL's hex format for {@code bytea}. */
    @Override
    public String toString() {
        return "\\x" + HexFormat.of().formatHex(array);
    }
}
