package dev.cistern.api.cluster;

import dev.cistern.api.CisternException;
import dev.cistern.api.storage.ChangeLog;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/** This member's copy of one store's log, and its part in that store's elections. Thread-safe. */
@ProviderType
public interface Replica extends AutoCloseable {
    ChangeLog log();

    /** Present while this member runs the store's capture and sinks. Each period of leadership has its own object. */
    Optional<Leadership> leadership();

    /** Returns the name of the member that leads the store, if one does and it can be reached. */
    Optional<String> leader();

    /** Returns why no member can run the store now; empty if one does, or is about to. */
    Optional<CisternException> problem();

    /** Waits until this copy has what was committed before the call. Fails if that takes long, but returns if there is no majority to ask. */
    void catchUp();

    /** Like {@link #catchUp}, but fails unless a majority confirms that this copy is current. */
    void requireCurrent();

    /** Returns whether this copy has heard from no leader for so long that others may be far ahead. */
    boolean isCutOff();

    /** Returns whether the replica must be closed and opened again, because it is damaged or its store was purged. */
    boolean isObsolete();

    /** Hands the leadership over, and closes the log. */
    @Override
    void close();
}
