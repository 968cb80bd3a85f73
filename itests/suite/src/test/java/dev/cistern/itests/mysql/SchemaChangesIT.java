package dev.cistern.itests.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A row is decoded with its table as it was, or the store stops. */
class SchemaChangesIT extends MySqlFixture {
    @Test
    void rowsWrittenBeforeAnAlterKeepTheirColumns() {
        sql("CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT)");
        store.create(settings).stop();
        sql(
                "INSERT INTO t VALUES (1, 10, 20)",
                "ALTER TABLE t MODIFY a INT AFTER b",
                "INSERT INTO t VALUES (2, 21, 11)");
        store.start();
        assertThat(caughtUp("insert"))
                .extracting(record -> record.get("after"))
                .containsExactly(json("{'id':1,'a':10,'b':20}"), json("{'id':2,'a':11,'b':21}"));
    }

    @Test
    void aRowBetweenTwoUnreadChangesStopsTheStoreRatherThanGuess() {
        sql("CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT)");
        store.create(settings).stop();
        sql(
                "ALTER TABLE t RENAME COLUMN a TO c",
                "INSERT INTO t VALUES (1, 10, 20)",
                "ALTER TABLE t MODIFY c INT AFTER b");
        store.start();
        assertThat(store.awaitState("FAILED")).contains("At binlog.", "shop.t", "not known", "binlog_row_metadata");
        assertThat(store.records("insert")).isEmpty();
    }

    @Test
    void fullMetadataNeedsNoCatalogue() {
        mysql.execute("SET GLOBAL binlog_row_metadata = FULL");
        store.create(settings).stop();
        sql(
                "CREATE TABLE t (id INT PRIMARY KEY, a ENUM('x','y'))",
                "INSERT INTO t VALUES (1, 'y')",
                "ALTER TABLE t CHANGE a b ENUM('y','x')",
                "INSERT INTO t VALUES (2, 'y')",
                "DROP TABLE t");
        store.start();
        assertThat(caughtUp("insert"))
                .extracting(record -> record.get("after"))
                .containsExactly(json("{'id':1,'a':'y'}"), json("{'id':2,'b':'y'}"));
    }

    @Test
    void aDumpsIndexStatementsDoNotGetInTheWay() {
        store.create(settings).stop();
        sql(
                "CREATE TABLE t (id INT PRIMARY KEY, a INT)",
                "/*!40000 ALTER TABLE `t` DISABLE KEYS */",
                "INSERT INTO t VALUES (1, 10)",
                "/*!40000 ALTER TABLE `t` ENABLE KEYS */",
                "CREATE INDEX by_a ON t (a)",
                "ALTER TABLE t ADD UNIQUE KEY u (a, id), AUTO_INCREMENT = 5");
        store.start();
        assertReplayEqualsSelect();
    }

    @Test
    void renamesTruncatesAndDropsAreRecordsAndAccountsAreNot() {
        mysql.recreate("staging");
        sql("CREATE TABLE t (id INT PRIMARY KEY)", "CREATE TABLE staging.next (id INT PRIMARY KEY, name TEXT)");
        store.create(settings).stop();
        sql(
                "INSERT INTO t VALUES (1)",
                "TRUNCATE t",
                "RENAME TABLE t TO old, staging.next TO t",
                "INSERT INTO t VALUES (2, 'new')",
                "CREATE USER intruder IDENTIFIED BY 'x'",
                "DROP USER intruder",
                "DROP DATABASE shop",
                "CREATE DATABASE shop");
        store.start();
        assertThat(caughtUp("insert", "truncate", "ddl"))
                .extracting(record -> Stream.of("op", "table", "renamedFrom", "movedFrom", "dropped", "after")
                        .filter(record::has)
                        .map(member -> record.get(member).toString().replace("\"", ""))
                        .collect(Collectors.joining(" ")))
                .containsExactly(
                        "insert t {id:1}",
                        "truncate t",
                        "ddl old t",
                        "ddl t next staging",
                        "insert t {id:2,name:new}",
                        "ddl old true",
                        "ddl t true");
    }

    @Test
    void aChangeMadeOutsideTheLogIsNoticed() {
        sql("CREATE TABLE t (id INT PRIMARY KEY, a INT)");
        store.create(settings);
        sql(
                "SET sql_log_bin = 0",
                "ALTER TABLE t MODIFY a INT UNSIGNED",
                "SET sql_log_bin = 1",
                "INSERT INTO t VALUES (1, 4000000000)");
        assertReplayEqualsSelect();
    }
}
