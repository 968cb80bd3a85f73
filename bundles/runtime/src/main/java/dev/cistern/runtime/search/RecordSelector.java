package dev.cistern.runtime.search;

import dev.cistern.api.filter.TableFilter;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.RecordFilter;
import dev.cistern.api.storage.SearchTerms;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Decides which records a consumer with a table filter receives. */
public final class RecordSelector {
    private RecordSelector() {}

    public static boolean wants(TableFilter tables, LogRecord record) {
        return isOf(tables::includes, record);
    }

    /** Selects the records of some tables that have one of the ops, and those with such an op that name no table. */
    public static RecordFilter filterOf(ChangeLog log, Predicate<TableId> tables, Set<Op> ops) {
        return new RecordFilter(
                termsOf(log.keyDefinitions(tables), ops), record -> ops.contains(record.op()) && isOf(tables, record));
    }

    static Set<Long> termsOf(List<TableDefinition> tables, Set<Op> ops) {
        Set<Long> terms = new HashSet<>(Set.of(SearchTerms.WITHOUT_TABLE));
        if (ops.contains(Op.DDL)) {
            terms.add(SearchTerms.RENAMES);
        }
        tables.stream().map(SearchTerms::new).forEach(table -> ops.forEach(op -> terms.add(table.ofOp(op))));
        return terms;
    }

    static boolean isOf(Predicate<TableId> tables, LogRecord record) {
        TableSchema schema = record.schema();
        return schema == null || tables.test(schema.table()) || wasIncluded(record, schema.table(), tables);
    }

    /** Whether a record renames a table that the filter includes. Its consumers must learn that the table is gone. */
    private static boolean wasIncluded(LogRecord record, TableId table, Predicate<TableId> tables) {
        return record.op() == Op.DDL
                && table.beforeRename(record.fields()).filter(tables).isPresent();
    }
}
