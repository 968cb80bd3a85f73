package dev.cistern.transactions;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.ChangeSink;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * A reusable view of one buffered change. The length is stored at both ends, so a chunk can be traversed in either
 * direction.
 *
 * <pre>
 * length:4  sequence:8  subtransaction:8  keyLength:4  undoKey  change  length:4
 * </pre>
 *
 * The sequence number gives the order in the source's log, across all transactions of one manager.
 */
final class BufferEntry {
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final int SEQUENCE = 4;
    private static final int SUBTRANSACTION = 12;
    private static final int KEY_LENGTH = 20;
    private static final int KEY = 24;
    private static final int OVERHEAD = KEY + 4;

    private static final byte[] EMPTY = {};

    private byte[] data = EMPTY;
    private int start;

    static int lengthOf(byte[] undoKey, ByteWriter change) {
        return Math.addExact(OVERHEAD + undoKey.length, change.size());
    }

    BufferEntry write(byte[] into, int at, long sequence, long subtransaction, byte[] undoKey, ByteWriter change) {
        int length = lengthOf(undoKey, change);
        INT.set(into, at, length);
        LONG.set(into, at + SEQUENCE, sequence);
        LONG.set(into, at + SUBTRANSACTION, subtransaction);
        INT.set(into, at + KEY_LENGTH, undoKey.length);
        System.arraycopy(undoKey, 0, into, at + KEY, undoKey.length);
        System.arraycopy(change.array(), 0, into, at + KEY + undoKey.length, change.size());
        INT.set(into, at + length - 4, length);
        return startingAt(into, at);
    }

    BufferEntry startingAt(byte[] chunk, int index) {
        data = chunk;
        start = index;
        return this;
    }

    BufferEntry endingAt(byte[] chunk, int end) {
        return startingAt(chunk, end - (int) INT.get(chunk, end - 4));
    }

    int start() {
        return start;
    }

    int length() {
        return (int) INT.get(data, start);
    }

    long sequence() {
        return (long) LONG.get(data, start + SEQUENCE);
    }

    long subtransaction() {
        return (long) LONG.get(data, start + SUBTRANSACTION);
    }

    ByteReader undoKey() {
        return new ByteReader(data, start + KEY, keyLength());
    }

    void copyTo(byte[] into, int at) {
        System.arraycopy(data, start, into, at, length());
    }

    void passChangeTo(ChangeSink sink) {
        sink.accept(data, start + KEY + keyLength(), length() - OVERHEAD - keyLength());
    }

    private int keyLength() {
        return (int) INT.get(data, start + KEY_LENGTH);
    }
}
