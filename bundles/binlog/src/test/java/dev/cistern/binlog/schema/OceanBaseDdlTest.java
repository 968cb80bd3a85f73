package dev.cistern.binlog.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.model.Column;
import dev.cistern.api.model.TableId;
import dev.cistern.common.state.InMemoryReaderState;
import dev.cistern.mysql.sql.LoggedStatement;
import dev.cistern.mysql.sql.SqlMode;
import dev.cistern.mysql.sql.StatementEffect;
import dev.cistern.mysql.sql.StatementParser;
import dev.cistern.mysql.sql.TableChange;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Checks the clauses that OceanBase's binlog service passes through when it cannot rewrite a statement for MySQL. */
class OceanBaseDdlTest {
    private static final TableId TABLE = TableId.of("d", "t");

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            CREATE TABLE t (a INT, KEY k (a) BLOCK_SIZE 16384 LOCAL) DEFAULT CHARSET = utf8mb4 ROW_FORMAT = DYNAMIC COMPRESSION = 'zstd_1.3.8' REPLICA_NUM = 1 BLOCK_SIZE = 16384 USE_BLOOM_FILTER = FALSE TABLET_SIZE = 134217728 PCTFREE = 0 | REDEFINED a
            CREATE /*+ parallel(4) */ TABLE t (a INT SKIP_INDEX(MIN_MAX, SUM), UNIQUE KEY (a) GLOBAL STORING (a)) TABLEGROUP g PARALLEL 4 PCTFREE 0 READ WRITE | REDEFINED a
            CREATE TABLE t (a INT, b DATETIME) TTL (b + INTERVAL 1 DAY) DUPLICATE_SCOPE = 'cluster' ORGANIZATION HEAP NOPARALLEL WITH COLUMN GROUP (all columns, each column) | REDEFINED a b
            CREATE TABLE t (a INT) PARTITION BY RANGE (a) SUBPARTITION BY HASH (a) SUBPARTITION TEMPLATE (SUBPARTITION s0) (PARTITION p0 VALUES LESS THAN (9)) WITH COLUMN GROUP (each column) | REDEFINED a
            ALTER TABLE t ADD COLUMN GROUP (each column)                 | TUNED id x
            ALTER TABLE t DROP COLUMN GROUP (all columns), ADD y INT     | REDEFINED id x y
            ALTER TABLE t SET TABLEGROUP g                               | TUNED id x
            ALTER TABLE t DROP TABLEGROUP                                | REDEFINED id x
            ALTER TABLE t SET TABLE_MODE = 'queuing', REMOVE TTL         | TUNED id x
            ALTER TABLE t ADD INDEX k (x) GLOBAL WITH COLUMN GROUP (each column) | TUNED id x
            ALTER TABLE t MODIFY x INT SKIP_INDEX(SUM)                   | REDEFINED id x
            ALTER TABLE t TRUNCATE SUBPARTITION s0, s1                   | ROWS_MOVED id x
            ALTER TABLE t DROP SUBPARTITION s0                           | ROWS_MOVED id x
            FLASHBACK TABLE __recycle_$_1 TO BEFORE DROP RENAME TO t     | ROWS_MOVED id x
            CREATE TABLEGROUP g SHARDING = 'ADAPTIVE'                    | id x
            ALTER TABLEGROUP g ADD TABLE t                               | id x
            PURGE RECYCLEBIN                                             | id x
            """)
    void theColumnsStayKnown(String sql, String expected) {
        SchemaHistory history = new SchemaHistory(new InMemoryReaderState(), true);
        follow(history, "CREATE TABLE t (id INT, x INT)");

        Stream<String> kinds =
                follow(history, sql).stream().map(change -> change.kind().name());

        assertThat(history.stateOf(TABLE))
                .isInstanceOfSatisfying(
                        TableState.Known.class,
                        known -> assertThat(Stream.concat(
                                                kinds,
                                                known.layout().definition().columns().stream()
                                                        .map(Column::name))
                                        .collect(Collectors.joining(" ")))
                                .isEqualTo(expected));
    }

    private static List<TableChange> follow(SchemaHistory history, String sql) {
        LoggedStatement query = LoggedStatement.of("d", SqlMode.PLAIN, sql);
        StatementEffect effect = StatementParser.effectOf(query);
        assertThat(effect).isNotInstanceOf(StatementEffect.Dml.class);
        return history.apply(query, effect, false);
    }
}
