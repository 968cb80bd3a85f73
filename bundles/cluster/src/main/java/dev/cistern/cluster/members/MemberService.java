package dev.cistern.cluster.members;

import dev.cistern.api.model.TableId;
import dev.cistern.cluster.transport.Member;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** What members ask of each other, apart from Raft's own calls and administrators' requests. */
public interface MemberService {
    /**
     * A committed change.
     *
     * @param refusal why it had no effect; empty if it had
     */
    record Outcome(long index, String refusal) {}

    /**
     * Files that a member holds ready to be read.
     *
     * @param term with {@code index}, the last Raft entry that the files are sure to reflect
     * @param files their sizes by name
     */
    record Export(UUID id, long term, long index, Map<String, Long> files) {}

    MemberReport report();

    /** Commits a change in a group that the callee leads. An empty change only proves that it does.
     *
     * @param base the change is refused if the group had passed this index some time ago
     */
    Outcome propose(UUID group, long base, byte[] change);

    /**
     * Stops counting a member's vote in a group that the callee leads, so that the member may discard its Raft log.
     *
     * @param isNew whether the member has nothing of the cluster, and asks to be one of its members
     */
    void release(UUID group, Member member, boolean isNew);

    /** Fills a released member, and counts its vote once it has caught up. */
    void admit(UUID group, Member member);

    /** Exports what a member lacks of a group's state, if it has the log up to an offset. */
    Export exportState(UUID group, long from);

    /** Returns the tables that are complete in {@link #exportRows}. */
    Set<TableId> exportableTables(String store);

    Export exportRows(String store);

    /** Reads up to a megabyte of an exported file. */
    byte[] read(UUID export, String file, long position);

    void endExport(UUID export);
}
