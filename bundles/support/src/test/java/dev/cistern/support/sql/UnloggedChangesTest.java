package dev.cistern.support.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnloggedChangesTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE TABLE t (id NUMBER, at DATE DEFAULT SYSDATE)",
                "RENAME TABLE t TO u",
                "ALTER TABLE t RENAME TO u",
                "ALTER TABLE t ADD (a CHAR(2) DEFAULT 'x' NOT NULL, b NUMBER DEFAULT -1.5, c DATE)",
                "ALTER TABLE t DROP COLUMN a",
                "ALTER TABLE t MODIFY (a VARCHAR2(20 CHAR) DEFAULT user)",
                "ALTER TABLE t ADD PARTITION p VALUES LESS THAN (9)",
                "ALTER TABLE t DATA CAPTURE CHANGES",
                "ALTER TABLE t ALTER COLUMN a SET DEFAULT CURRENT USER"
            })
    void safeStatementsAreNotMarked(String sql) {
        assertThat(UnloggedChanges.of(sql)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE t DROP PARTITION p",
                "ALTER TABLE t TRUNCATE SUBPARTITION p",
                "ALTER TABLE t DETACH PARTITION p INTO u",
                "ALTER TABLE t MOVE INCLUDING ROWS WHERE a > 1",
                "ALTER TABLE t ACTIVATE NOT LOGGED INITIALLY WITH EMPTY TABLE",
                "ALTER TABLE t ADD a DATE DEFAULT SYSDATE",
                "ALTER TABLE t ADD a NUMBER DEFAULT 1 + 2",
                "ALTER TABLE t ADD a DATE NOT NULL WITH DEFAULT",
                "ALTER TABLE t ADD a NUMBER GENERATED ALWAYS AS IDENTITY",
                "ALTER TABLE t MODIFY a CHAR(9)",
                "ALTER TABLE t ALTER COLUMN a SET DATA TYPE INTEGER",
                "FLASHBACK TABLE t TO BEFORE DROP",
                "-- add columns; the log has no text"
            })
    void anyOtherStatementIsMarked(String sql) {
        assertThat(UnloggedChanges.of(sql)).isPresent();
    }

    @Test
    void aDefaultThatIsNotReportedChangesRowsOnlyInANewColumn() {
        assertThat(UnloggedChanges.withUnknownDefaults("ALTER TABLE t ADD c INT DEFAULT 5"))
                .isPresent();
        assertThat(UnloggedChanges.withUnknownDefaults("ALTER TABLE t ADD c INT ALTER d SET DEFAULT 5"))
                .isEmpty();
        assertThat(UnloggedChanges.withUnknownDefaults("CREATE TABLE t (c INT DEFAULT 5)"))
                .isEmpty();
    }
}
