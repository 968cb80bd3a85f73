package dev.cistern.itests.history;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Replica;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Compares a store's records with the transactions that a {@link Model} committed. */
public final class ModelVerifier {
    private final List<ModelEvent> events = new ArrayList<>();

    /** Expects the changes to the captured tables, skipping the model's first {@code earlierCommits} commits. */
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

    /** Checks that the records are exactly the expected changes, in order and in whole transactions. */
    public void assertMatches(List<JsonNode> records) {
        List<JsonNode> actual = records.stream()
                .filter(record -> !record.get("op").asText().equals("begin"))
                .toList();
        for (int i = 0; i < Math.min(events.size(), actual.size()); i++) {
            JsonNode record = actual.get(i);
            String summary =
                    (record.get("op").asText() + " " + record.path("table").asText()).strip();
            if (events.get(i) instanceof ModelEvent.Change change) {
                assertThat(summary)
                        .as("%s", record)
                        .isEqualTo(change.op() + " " + change.table().name());
                assertImages(i, change, record);
            } else if (events.get(i) instanceof ModelEvent.Ddl ddl) {
                assertThat(summary)
                        .as("%s", record)
                        .isEqualTo((ddl.truncates() ? "truncate " : "ddl ")
                                + ddl.table().name());
                assertThat(record.has("dropped")).isEqualTo(ddl.after() == null);
                assertThat(record.path("renamedFrom").asText())
                        .isEqualTo(ddl.renames() ? ddl.before().name() : "");
            } else {
                assertThat(summary).as("%s", record).isEqualTo("commit");
            }
        }
        assertThat(actual.size()).isEqualTo(events.size()).isPositive();
    }

    /**
     * Compares the row images. A value may differ from the model only if the record lists its column as untrusted,
     * unchanged or fetched, and only where the column allows that mark.
     */
    private void assertImages(int index, ModelEvent.Change change, JsonNode record) {
        ModelTable table = change.table();
        Map<String, Object> before = change.before() == null ? new HashMap<>() : table.asInRecord(change.before());
        Map<String, Object> after = change.after() == null ? new HashMap<>() : table.asInRecord(change.after());
        Map<String, Object> actualBefore = Replica.values(record.path("before"));
        Map<String, Object> actualAfter = Replica.values(record.path("after"));
        for (String name : names(record, "untrusted")) {
            // Besides a LOB, an added column may be untrusted, because the stored row can be older than the column.
            assertThat(table.columns().get(table.indexOf(name)).isLarge() || name.startsWith("extra"))
                    .as("untrusted in %s", record)
                    .isTrue();
            before.remove(name);
            actualBefore.remove(name);
        }
        for (String name : largeColumns(record, "unchanged", table)) {
            assertThat(!change.alters(table.indexOf(name))
                            || laterValues(index, name).contains(Missing.ROW))
                    .as("unchanged in %s", record)
                    .isTrue();
            after.remove(name);
        }
        for (String name : largeColumns(record, "fetched", table)) {
            after.remove(name);
            assertThat(laterValues(index, name)).as("%s", record).contains(actualAfter.remove(name));
        }
        assertThat(actualBefore)
                .as("before, at offset %s", record.get("offset"))
                .isEqualTo(before);
        assertThat(actualAfter).as("after, at offset %s", record.get("offset")).isEqualTo(after);
    }

    private enum Missing {
        ROW
    }

    /**
     * Returns every value that the column has in the changed row from this event on. A lookup may return any of them.
     */
    private List<Object> laterValues(int index, String column) {
        ModelEvent.Change first = (ModelEvent.Change) events.get(index);
        List<Object> values = new ArrayList<>();
        for (ModelEvent event : events.subList(index, events.size())) {
            if (event instanceof ModelEvent.Change change
                    && change.table().id() == first.table().id()) {
                if (change.after() != null && change.key().equals(first.key())) {
                    values.add(change.table().asInRecord(change.after()).get(column));
                } else if (change.before() != null && change.before().get(0).equals(first.key())) {
                    values.add(Missing.ROW);
                }
            }
        }
        return values;
    }

    private static List<String> largeColumns(JsonNode record, String list, ModelTable table) {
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
