package dev.cistern.runtime.filter;

import dev.cistern.api.model.TableId;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Recognises shadows: the tables and columns that online migration tools fill with the values of an original. */
final class ShadowNames {
    private static final String AFFIX = "(?:new|old|tmp|temp|copy|bak|backup|shadow|next|v\\d+)";

    /** In each pattern, the only capturing group is the name of the original table. */
    private static final List<Pattern> TABLES = Stream.of(
                    "_+(.+)_(?:\\d{14}_)?(?:gho|del|new|old)", // gh-ost, pt-online-schema-change, Spirit
                    "_+(.+)_\\d{14}_del", // gh-ost with --timestamp-old-table
                    "_+(.+)_old_\\d{8}_\\d{6}", // Spirit
                    "lhmn_(.+)", // Large Hadron Migrator
                    "lhma_(?:\\d+_){6,7}(.+)",
                    "__osc_(?:new|old|chg|tmp)_(.+)", // Facebook's OnlineSchemaChange
                    "tp_\\d+_(?:ogt|del|ogl)_(.+)", // Alibaba Cloud DMS
                    "pgosc_(?:st|at|op)_(.+)_\\p{XDigit}{6}", // pg-osc
                    "pgosc_op_table_(.+)",
                    "mlog\\$_(.+)", // Oracle's DBMS_REDEFINITION
                    "_*(.+)_" + AFFIX + "_?\\d*",
                    "_*" + AFFIX + "_(.+)")
            .map(pattern -> Pattern.compile(pattern, Pattern.CASE_INSENSITIVE))
            .toList();

    private static final String PGROLL_COLUMN = "_pgroll_new_";

    private ShadowNames() {}

    /** The table itself, followed by every table of which it may be a shadow. */
    static List<TableId> withOriginals(TableId table) {
        Stream<TableId> originals = TABLES.stream()
                .map(pattern -> pattern.matcher(table.table()))
                .filter(Matcher::matches)
                .map(name -> new TableId(table.database(), table.schema(), name.group(1)));
        return Stream.concat(Stream.of(table), originals).distinct().toList();
    }

    /** The column itself, followed by its original if it is a shadow column of pgroll. */
    static List<String> withOriginal(String column) {
        return column.startsWith(PGROLL_COLUMN)
                ? List.of(column, column.substring(PGROLL_COLUMN.length()))
                : List.of(column);
    }
}
