package dev.cistern.storage.mvstore.replication;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;

/** The first byte of a replicated change is the ordinal of its kind, so new kinds go last. */
enum ChangeKind {
    /** A writer begins or ends, so the unfinished transaction is discarded. Nothing follows. */
    WRITER_CHANGE,
    /** A batch follows, as {@link BatchCodec} describes it. */
    BATCH,
    /** A consumer's id follows, and then its expected and its new offset, each plus 1, with 0 for none. */
    CONSUMER,
    /** The new first offset follows, and then 1 if unread records are given up too. */
    RETENTION;

    static ChangeKind read(ByteReader in) {
        int code = in.u8();
        if (code >= values().length) {
            throw CisternException.fatal(
                    "Another member has sent a change that this release does not know", "Upgrade this member");
        }
        return values()[code];
    }

    @SuppressWarnings("EnumOrdinal")
    ByteWriter start() {
        return new ByteWriter().put(ordinal());
    }
}
