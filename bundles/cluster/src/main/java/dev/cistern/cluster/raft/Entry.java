package dev.cistern.cluster.raft;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.List;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;

/**
 * The content of one Raft entry. A change that is too large for one is split, so that it needs no large buffers in Ratis.
 *
 * <pre>
 * entry = term:varint  changeLength:varint  position:varint  bytes
 * </pre>
 *
 * @param term the term in which the entry must be appended in order to count; 0 for any
 * @param position where in the change the bytes belong
 */
record Entry(long term, int changeLength, int position, ByteString bytes) {
    static final int MAX_BYTES = 500 << 10;

    private static final int MAX_HEADER_BYTES = 30;

    /** Splits a change. An empty change gives one empty entry. */
    static List<Entry> allOf(long term, byte[] change) {
        List<Entry> entries = new ArrayList<>();
        int position = 0;
        do {
            int length = Math.min(MAX_BYTES, change.length - position);
            entries.add(new Entry(
                    term, change.length, position, UnsafeByteOperations.unsafeWrap(change, position, length)));
            position += length;
        } while (position < change.length);
        return entries;
    }

    static Entry decode(ByteString encoded) {
        ByteReader header = new ByteReader(
                encoded.substring(0, Math.min(MAX_HEADER_BYTES, encoded.size())).toByteArray());
        return new Entry(header.varLong(), header.varInt(), header.varInt(), encoded.substring(header.position()));
    }

    ByteString encode() {
        ByteWriter header = new ByteWriter(MAX_HEADER_BYTES)
                .putVarLong(term)
                .putVarLong(changeLength)
                .putVarLong(position);
        return ByteString.copyFrom(header.array(), 0, header.size()).concat(bytes);
    }
}
