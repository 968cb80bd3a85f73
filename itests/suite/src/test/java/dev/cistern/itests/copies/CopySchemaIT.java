package dev.cistern.itests.copies;

import static dev.cistern.itests.copies.TestServer.MYSQL;
import static dev.cistern.itests.copies.TestServer.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Checks that the JDBC sink applies the source's DDL to the copy, and repairs it where it would have to guess. */
class CopySchemaIT {
    @ParameterizedTest
    @EnumSource(TestServer.class)
    void mySqlsDdlIsFollowed(TestServer to) {
        try (CopyPipeline pipeline = new CopyPipeline(MYSQL, to).start()) {
            pipeline.inSource(
                    "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(3), old INT, n SMALLINT)",
                    "INSERT INTO t VALUES (1, 'a', 1, 1)");
            for (int i = 0; i < 7; i++) {
                pipeline.inSource("UPDATE t SET n = n + 1");
                pipeline.awaitDelivery();
            }
            pipeline.inSource(
                    "ALTER TABLE t ADD a VARCHAR(9) DEFAULT 'it''s \\\\', ADD b INT NOT NULL, ADD c ENUM('x', 'y') NOT NULL, ADD d DATE FIRST",
                    "ALTER TABLE t ALTER a SET DEFAULT 'later', ADD e DATETIME DEFAULT '2020-01-01 10:00:00', ADD f TEXT NOT NULL",
                    "ALTER TABLE t CHANGE name title VARCHAR(2000), MODIFY n BIGINT",
                    "UPDATE t SET n = 1e15",
                    "ALTER TABLE t DROP old, ADD young DECIMAL(5,2) DEFAULT 1.5",
                    "INSERT INTO t (id, title, b, c, f, n) VALUES (2, REPEAT('t', 2000), 1, 'y', '', 1e15)",
                    "ALTER TABLE t DROP b, RENAME COLUMN n TO b",
                    "ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (id, c)",
                    "INSERT INTO t (id, c, f) VALUES (2, 'x', '')",
                    "CREATE TABLE fresh (id INT PRIMARY KEY)",
                    "INSERT INTO fresh VALUES (7)",
                    "RENAME TABLE t TO swap, fresh TO t, swap TO fresh",
                    "CREATE TABLE gone (id INT PRIMARY KEY, x INT)",
                    "INSERT INTO gone VALUES (1, 1)",
                    "TRUNCATE gone",
                    "ALTER TABLE gone MODIFY x DATE",
                    "INSERT INTO gone VALUES (1, '2020-01-01')",
                    "ALTER TABLE t DROP PRIMARY KEY, MODIFY id INT NULL",
                    "INSERT INTO t VALUES (7), (NULL)");
            pipeline.awaitRepairedCopy();

            pipeline.inSource("DROP TABLE gone");
            pipeline.assertCopyEqualsSource();
        }
    }

    @Test
    @Tag("slow")
    void postgreSqlsDdlIsFollowedWithoutKeptRows() {
        try (CopyPipeline pipeline = new CopyPipeline(POSTGRES, MYSQL).start()) {
            pipeline.inSource(
                    "CREATE TABLE t (id int PRIMARY KEY, name text, code text, old int)",
                    "INSERT INTO t VALUES (1, 'a', '007', 1), (2, 'b', '1', 2)",
                    "ALTER TABLE t DROP old",
                    "CREATE TABLE ledger (id int PRIMARY KEY)",
                    "BEGIN; INSERT INTO ledger (id) VALUES (1); UPDATE t SET name = 'c' WHERE id = 2;"
                            + " ALTER TABLE t ADD doc jsonb DEFAULT '{}', ADD flag boolean NOT NULL DEFAULT true, ADD tags text[] DEFAULT '{}',"
                            + " ADD note varchar(9) DEFAULT 'it''s', ADD n int DEFAULT -1; INSERT INTO t (id) VALUES (3); COMMIT");
            pipeline.awaitRepairedCopy();

            pipeline.inTarget("CREATE INDEX by_name ON t (name(9))");
            pipeline.inSource("ALTER TABLE t RENAME name TO title", "UPDATE t SET n = n + 1 WHERE id = 3");
            pipeline.awaitDelivery();
            pipeline.inSource(
                    "ALTER TABLE t ALTER code TYPE int USING code::int, ADD pi int DEFAULT 3 + random()",
                    "UPDATE t SET n = n + 1 WHERE id = 3");
            pipeline.awaitRepairedCopy();
            assertThat(MYSQL.database().query("SHOW INDEX FROM " + pipeline.copyName + ".t WHERE key_name = 'by_name'"))
                    .singleElement()
                    .satisfies(index -> assertThat(index).contains("title"));
        }
    }

    @ParameterizedTest
    @EnumSource(TestServer.class)
    void existingTargetTablesKeepTheirColumnsAndConstraints(TestServer to) {
        try (CopyPipeline pipeline = new CopyPipeline(MYSQL, to)) {
            pipeline.inSource(
                    "CREATE TABLE parent (id INT PRIMARY KEY, \"Code\" INT UNIQUE, price DECIMAL(6,3))",
                    "CREATE TABLE child (id INT PRIMARY KEY, parent INT)");
            pipeline.inTarget(
                    "CREATE TABLE parent (id INT PRIMARY KEY, code INT UNIQUE, price DECIMAL(6,2), origin VARCHAR(9) DEFAULT 'copied')",
                    "CREATE TABLE child (id INT PRIMARY KEY, parent INT, FOREIGN KEY (parent) REFERENCES parent (id))");
            pipeline.inSource(
                    "INSERT INTO child VALUES (1, NULL)",
                    "INSERT INTO parent VALUES (1, 1, 1.5), (2, 2, NULL)",
                    "UPDATE child SET parent = 2",
                    "UPDATE parent SET \"Code\" = 3 WHERE id = 1",
                    "UPDATE parent SET \"Code\" = 1 WHERE id = 2",
                    "ALTER TABLE parent ADD extra INT",
                    "UPDATE parent SET price = 1.505 WHERE id = 1");
            assertThat(pipeline.start().sink.awaitState("FAILED"))
                    .contains("id=1", "its price holds 1.505", "would round");
            assertThat(pipeline.targetRows("parent"))
                    .containsExactly(
                            "{code=1, extra=NULL, id=2, origin=copied, price=NULL}",
                            "{code=3, extra=NULL, id=1, origin=copied, price=1.5}");
            assertThat(pipeline.targetRows("child")).containsExactly("{id=1, parent=2}");
        }
    }

    @Test
    void aSinkNeverWritesIntoItsSourceNorTwoTablesIntoOne() {
        try (CopyPipeline pipeline = new CopyPipeline(POSTGRES, POSTGRES)) {
            pipeline.inSource("CREATE TABLE t (n int)", "INSERT INTO t VALUES (1)");
            assertThat(pipeline.start("schema", "*").sink.awaitState("FAILED"))
                    .contains("would be the source's table itself");
            assertThat(POSTGRES.database().select(pipeline.name, "t")).hasSize(1);

            pipeline.inTarget("CREATE TABLE t (n int)", "COMMENT ON TABLE t IS 'Cistern''s copy of other.t'");
            assertThat(pipeline.start("schema", "").sink.awaitState("FAILED"))
                    .contains("copy of other.t", "setting schema");
        }
    }

    @Test
    void aNameTooLongForTheTargetIsReported() {
        try (CopyPipeline pipeline = new CopyPipeline(MYSQL, POSTGRES).start()) {
            pipeline.inSource("CREATE TABLE t (id INT PRIMARY KEY)", "ALTER TABLE t ADD " + "c".repeat(64) + " INT");
            assertThat(pipeline.sink.awaitState("FAILED"))
                    .contains(pipeline.name + ".t", "longer than PostgreSQL's 63 bytes");
        }
    }
}
