package dev.cistern.cluster.settings;

import dev.cistern.cluster.transport.Member;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;

/**
 * All that the group of the settings replicates. A change makes a new state, and never alters one that has been published.
 *
 * @param index the index of the last applied change
 * @param members the addresses by name
 * @param files the contents in Base64, by file name
 * @param features whether each feature that was shared is installed or uninstalled
 */
public record SharedState(
        UUID cluster,
        long index,
        SortedMap<String, String> members,
        SortedMap<String, String> files,
        SortedMap<String, StoreGroup> stores,
        SortedMap<String, Boolean> features) {
    public List<Member> memberList() {
        return members.entrySet().stream()
                .map(member -> new Member(member.getKey(), member.getValue()))
                .toList();
    }

    public Optional<StoreGroup> group(String store) {
        return Optional.ofNullable(stores.get(store));
    }

    /** Whether a store has a settings file or a metadata file. */
    public boolean hasFilesOf(String store) {
        return files.keySet().stream()
                .anyMatch(name -> SharedFiles.ownerOf(name).equals(SharedFiles.ownerOfStore(store)));
    }

    /** The number of stores that a member leads, or last led. */
    public long loadOf(Member member) {
        return stores.values().stream()
                .filter(group -> group.leader().equals(member.name()))
                .count();
    }

    /** Returns a copy, to which the change at an index is then applied. */
    SharedState copyAt(long changeIndex) {
        return new SharedState(
                cluster,
                changeIndex,
                new TreeMap<>(members),
                new TreeMap<>(files),
                new TreeMap<>(stores),
                new TreeMap<>(features));
    }
}
