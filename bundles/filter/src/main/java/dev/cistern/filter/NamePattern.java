package dev.cistern.filter;

import dev.cistern.api.filter.FilterPattern;
import dev.cistern.api.model.TableId;
import java.util.List;

/** A pattern for a dotted name, with a glob for each part. */
record NamePattern(String text, List<Glob> parts) implements FilterPattern {
    @Override
    public boolean matchesTable(TableId table) {
        return parts.get(0).matches(table.namespace()) && parts.get(1).matches(table.table());
    }

    @Override
    public boolean hasLiteralTableName() {
        return !parts.get(1).hasWildcard();
    }

    @Override
    public boolean matchesLastPart(String name) {
        return last().matches(name);
    }

    @Override
    public String lastPart() {
        return last().text();
    }

    private Glob last() {
        return parts.get(parts.size() - 1);
    }
}
