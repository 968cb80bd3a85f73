package dev.cistern.itests.history;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Replica;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Holds a store's records against what a {@link Model} says was committed. */
public final class ModelVerifier {
    private final List<ModelEvent> events = new ArrayList<>();

    /** Of the tables that are captured, from a number of commits on. */
    public ModelVerifier(Model model, int earlierCommits, Predicate<ModelTable> captured) {
        for (ModelEvent.Commit commit :
                model.commits().subList(earlierCommits, model.commits().size())) {
            List<ModelEvent> kept = commit.survivors().stream()
                    .filter(event -> captured.test(
                            event instanceof ModelEvent.Ddl ddl ? ddl.table() : ((ModelEvent.Change) event).table()))
                    .toList();
            if (!kept.isEmpty()) {
                events.addAll(kept);
                events.add(commit);
            }
        }
    }

    /** Checks that these are all the records, in order and in whole transactions. */
    public void assertMetBy(List<JsonNode> records) {
        List<JsonNode> actual = records.stream()
                .filter(record -> !record.get("op").asText().equals("begin"))
                .toList();
        for (int i = 0; i < Math.min(events.size(), actual.size()); i++) {
            JsonNode record = actual.get(i);
            String said =
                    (record.get("op").asText() + " " + record.path("table").asText()).strip();
            if (events.get(i) instanceof ModelEvent.Change change) {
                assertThat(said)
                        .as("%s", record)
                        .isEqualTo(change.op() + " " + change.table().name());
                assertImages(i, change, record);
            } else if (events.get(i) instanceof ModelEvent.Ddl ddl) {
                assertThat(said)
                        .as("%s", record)
                        .isEqualTo((ddl.truncates() ? "truncate " : "ddl ")
                                + ddl.table().name());
                assertThat(record.has("dropped")).isEqualTo(ddl.after() == null);
                assertThat(record.path("renamedFrom").asText())
                        .isEqualTo(ddl.renames() ? ddl.before().name() : "");
            } else {
                assertThat(said).as("%s", record).isEqualTo("commit");
            }
        }
        assertThat(actual.size()).isEqualTo(events.size()).isPositive();
    }

    /** Only a large value may be missing or looked up, and only as the record's marks say. */
    private void assertImages(int index, ModelEvent.Change change, JsonNode record) {
        ModelTable table = change.table();
        Map<String, Object> before = change.before() == null ? new HashMap<>() : table.shown(change.before());
        Map<String, Object> after = change.after() == null ? new HashMap<>() : table.shown(change.after());
        Map<String, Object> givenBefore = Replica.values(record.path("before"));
        Map<String, Object> givenAfter = Replica.values(record.path("after"));
        for (String name : names(record, "untrusted")) {
            // A row can also be older than an added column.
            assertThat(table.columns().get(table.indexOf(name)).isLarge() || name.startsWith("extra"))
                    .as("untrusted in %s", record)
                    .isTrue();
            before.remove(name);
            givenBefore.remove(name);
        }
        for (String name : large(record, "unchanged", table)) {
            assertThat(!change.alters(table.indexOf(name))
                            || laterValues(index, name).contains(Gone.ROW))
                    .as("unchanged in %s", record)
                    .isTrue();
            after.remove(name);
        }
        for (String name : large(record, "fetched", table)) {
            after.remove(name);
            assertThat(laterValues(index, name)).as("%s", record).contains(givenAfter.remove(name));
        }
        assertThat(givenBefore).as("before, at offset %s", record.get("offset")).isEqualTo(before);
        assertThat(givenAfter).as("after, at offset %s", record.get("offset")).isEqualTo(after);
    }

    private enum Gone {
        ROW
    }

    /** What a column holds under a change's key from then on. */
    private List<Object> laterValues(int index, String column) {
        ModelEvent.Change first = (ModelEvent.Change) events.get(index);
        List<Object> values = new ArrayList<>();
        for (ModelEvent event : events.subList(index, events.size())) {
            if (event instanceof ModelEvent.Change change
                    && change.table().id() == first.table().id()) {
                if (change.after() != null && change.key().equals(first.key())) {
                    values.add(change.table().shown(change.after()).get(column));
                } else if (change.before() != null && change.before().get(0).equals(first.key())) {
                    values.add(Gone.ROW);
                }
            }
        }
        return values;
    }

    private static List<String> large(JsonNode record, String list, ModelTable table) {
        List<String> names = names(record, list);
        assertThat(names)
                .as("%s in %s", list, record)
                .allMatch(name -> table.columns().get(table.indexOf(name)).isLarge());
        return names;
    }

    private static List<String> names(JsonNode record, String list) {
        return record.path(list).valueStream().map(JsonNode::asText).toList();
    }
}
