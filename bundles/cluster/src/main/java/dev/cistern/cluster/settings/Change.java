package dev.cistern.cluster.settings;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A change of the {@link SharedState}. Every member applies it alike, and applying it twice in a row does no harm. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
@JsonSubTypes({
    @JsonSubTypes.Type(Change.WriteFile.class),
    @JsonSubTypes.Type(Change.EditFile.class),
    @JsonSubTypes.Type(Change.ImportFiles.class),
    @JsonSubTypes.Type(Change.SetMember.class),
    @JsonSubTypes.Type(Change.SetFeature.class),
    @JsonSubTypes.Type(Change.FoundGroup.class),
    @JsonSubTypes.Type(Change.TakeOver.class)
})
public sealed interface Change {
    /** Changes a copy of the state. Returns why it refuses to, or else an empty string. */
    String applyTo(SharedState state);

    /**
     * Replaces a file, or deletes it if there are no contents. Deleting a store's {@code .state} file purges the store, so its group goes too.
     *
     * @param ownedBy a store that the writer must be the last to have taken over
     */
    record WriteFile(
            String name,
            @Nullable String contents,
            String writer,
            @Nullable String ownedBy) implements Change {
        @Override
        public String applyTo(SharedState state) {
            if (ownedBy != null
                    && state.group(ownedBy)
                            .filter(group -> group.leader().equals(writer))
                            .isEmpty()) {
                return "Another member has taken over the store " + ownedBy;
            }
            state.files().compute(name, (same, old) -> contents);
            state.stores()
                    .keySet()
                    .removeIf(store -> contents == null && name.equals(SharedFiles.ownerOfStore(store) + ".state"));
            return "";
        }
    }

    /** Shares an edit by hand, unless the file has changed since the version that was edited. */
    record EditFile(String name, String contents, @Nullable String edited) implements Change {
        @Override
        public String applyTo(SharedState state) {
            if (Objects.equals(state.files().get(name), edited)) {
                state.files().put(name, contents);
            }
            return "";
        }
    }

    /** Adds the files of a former single machine, except for the stores and sinks whose names are taken. */
    record ImportFiles(Map<String, String> files) implements Change {
        @Override
        public String applyTo(SharedState state) {
            Set<String> taken =
                    state.files().keySet().stream().map(SharedFiles::ownerOf).collect(Collectors.toSet());
            files.forEach((name, contents) -> {
                if (!taken.contains(SharedFiles.ownerOf(name))) {
                    state.files().put(name, contents);
                }
            });
            return "";
        }
    }

    /** Adds or moves a member, or removes it if there is no address. */
    record SetMember(String name, @Nullable String address) implements Change {
        @Override
        public String applyTo(SharedState state) {
            if (address == null && state.members().keySet().equals(Set.of(name))) {
                return name + " is the last member";
            }
            state.members().compute(name, (same, old) -> address);
            return "";
        }
    }

    /** Makes every member install or uninstall a feature. */
    record SetFeature(String feature, boolean installed) implements Change {
        @Override
        public String applyTo(SharedState state) {
            state.features().put(feature, installed);
            return "";
        }
    }

    /**
     * Gives a store its group, unless another member was first.
     *
     * @param replaces a group that has never had a leader, and whose founder has gone
     */
    record FoundGroup(
            String store, StoreGroup group, @Nullable UUID replaces) implements Change {
        @Override
        public String applyTo(SharedState state) {
            if (!state.hasFilesOf(store)) {
                return "The cluster has no settings for the store " + store;
            }
            state.stores()
                    .merge(
                            store,
                            group,
                            (old, same) ->
                                    old.id().equals(replaces) && !old.hasHadLeader() && !old.adopted() ? group : old);
            return "";
        }
    }

    /** Records a store's new leader. From then on, the earlier leaders' changes to its sinks' files are refused. */
    record TakeOver(String store, UUID group, String leader, long term) implements Change {
        @Override
        public String applyTo(SharedState state) {
            StoreGroup old = state.stores().get(store);
            if (old == null || !old.id().equals(group) || old.term() > term) {
                return "The store " + store + " has a newer leader, or was purged";
            }
            state.stores().put(store, new StoreGroup(group, old.logId(), leader, term, old.adopted()));
            return "";
        }
    }
}
