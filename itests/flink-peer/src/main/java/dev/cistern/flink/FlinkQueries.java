package dev.cistern.flink;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.RowKind;

/** Runs Flink SQL statements from standard input, one per line. Each query must be bounded and return one column. */
public final class FlinkQueries {
    private FlinkQueries() {}

    /**
     * For each query, prints the rows that remain after all changes are applied, followed by a line with a single dot.
     */
    public static void main(String[] arguments) throws IOException {
        TableEnvironment flink = TableEnvironment.create(EnvironmentSettings.inStreamingMode());
        flink.getConfig()
                .set("parallelism.default", "1")
                .set("table.local-time-zone", "UTC")
                .set("rest.bind-address", "127.0.0.1")
                .set("jobmanager.bind-host", "127.0.0.1")
                .set("taskmanager.bind-host", "127.0.0.1");
        String script = new String(System.in.readAllBytes(), StandardCharsets.UTF_8);
        for (String statement : script.lines().toList()) {
            TableResult result = flink.executeSql(statement);
            if (statement.startsWith("SELECT")) {
                rowsLeftBy(result).forEach(System.out::println);
                System.out.println(".");
            }
        }
        System.exit(0);
    }

    private static List<String> rowsLeftBy(TableResult changes) {
        List<String> rows = new ArrayList<>();
        changes.collect().forEachRemaining(change -> {
            String row = String.valueOf(change.getField(0));
            if (change.getKind() == RowKind.INSERT || change.getKind() == RowKind.UPDATE_AFTER) {
                rows.add(row);
            } else if (!rows.remove(row)) {
                throw new IllegalStateException("A row that was never there is retracted: " + row);
            }
        });
        return rows;
    }
}
