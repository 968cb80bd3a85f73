package dev.cistern.storage.mvstore.replication;

import dev.cistern.api.bytes.ByteReader;
import java.util.OptionalLong;

/**
 * A compare-and-set of a consumer's offset. A partition can hold a change up until its client has gone on through
 * another member, and without the comparison it would then undo the client's later commit.
 *
 * @param from the offset that the proposing member knew; empty for an unknown consumer
 * @param to empty removes the consumer
 */
record ConsumerChange(String id, OptionalLong from, OptionalLong to) {
    static ConsumerChange read(ByteReader in) {
        return new ConsumerChange(in.string(), readOffset(in), readOffset(in));
    }

    boolean movesBack() {
        return to.isPresent() && to.getAsLong() < from.orElse(0);
    }

    byte[] encode() {
        return ChangeKind.CONSUMER
                .start()
                .putString(id)
                .putVarLong(from.orElse(-1) + 1)
                .putVarLong(to.orElse(-1) + 1)
                .toByteArray();
    }

    private static OptionalLong readOffset(ByteReader in) {
        long stored = in.varLong();
        return stored == 0 ? OptionalLong.empty() : OptionalLong.of(stored - 1);
    }
}
