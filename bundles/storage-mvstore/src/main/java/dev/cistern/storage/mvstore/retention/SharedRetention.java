package dev.cistern.storage.mvstore.retention;

/** Lets the members of a cluster agree on the first offset. Only the leader's retention decides, and the others follow it. */
public interface SharedRetention {
    /**
     * Gives up the records before an offset on all members. It does nothing unless this member leads.
     *
     * @param evenIfUnread false to keep the records if a consumer has meanwhile moved back to them
     */
    void releaseBefore(long offset, boolean evenIfUnread);
}
