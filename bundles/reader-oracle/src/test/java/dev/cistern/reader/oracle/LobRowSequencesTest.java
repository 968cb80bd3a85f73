package dev.cistern.reader.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.reader.oracle.connection.mining.RedoRow;
import dev.cistern.reader.oracle.decode.redo.RedoLiteral;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Tests the sequences in which LogMiner is known to return the rows of LOB statements. A step consists of an
 * operation's letter, its ROWID ({@code ?} for the placeholder, {@code !} for a real one) and its arguments. A leading
 * minus marks an undo row. The letters are I(nsert), D(elete), U(pdate), C(ommit), L(ocator), W(rite), T(rim), E(rase),
 * R(ollback) and X(ML).
 */
class LobRowSequencesTest {
    private static final String WHERE = " where \"ID\" = '1'";

    @TempDir
    private Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            I? L? W?C1ab W?C3c L? W?D1x                   | INSERT C=abc D=x
            I? L? W?C1ab U!D                              | INSERT C=ab D=small
            L? W?C1ab I? U!D                              | INSERT C=ab D=small
            I? U!C                                        | INSERT C=small D=
            I? L? W?C1ab                                  | INSERT C=ab D=?
            L? W?C1ab L? T?C2                             | UPDATE C=ab
            L? T?C0 W?C1ab                                | UPDATE C=ab
            L? W?C1ab                                     | UPDATE C=?
            L? W?C1ab W?C4d T?C4                          | UPDATE C=?
            L! W!C9ab L! W!C7cd L! T?C3 L! E?C            | UPDATE C=?
            L? W?C1ab T?C2 L? W?C1cd T?C2                 | UPDATE C=ab; UPDATE C=cd
            L? W?C1ab T?C2 L? W?C1cd T?C2 -U!             | UPDATE C=ab
            L? W?C1ab T?C2 L? W?C1cd T?C2 -U! -U! U!C     | UPDATE C=small
            L! W!C9ab L! W!C7cd -U!                       | UPDATE C=?
            U!C I? L? W?C1ab U!D -D!                      | UPDATE C=small
            I? L? W?C1ab L? W?D1x U!C                     | INSERT C=ab D=x; UPDATE C=small
            I? U!C X!D                                    | INSERT C=small D=?
            L? W?C1ab T?C2 L? W?D1x T?D1 -U!              | ambiguous
            U!C -D!                                       | UPDATE C=small; ambiguous
            """)
    void theRowsOfAStatementFormOneChangeAndAreUndoneTogether(String steps, String expected) {
        try (AssemblerFixture fixture = new AssemblerFixture(folder)) {
            Stream.of((steps + " C!").split(" ")).map(step -> row(step, 1, 0)).forEach(fixture::accept);

            Stream<String> changes = fixture.committed.stream()
                    .flatMap(List::stream)
                    .map(change -> change.op()
                            + new TreeMap<>(change.values())
                                    .entrySet().stream()
                                            .filter(cell -> !cell.getKey().equals("ID"))
                                            .map(cell -> " " + cell.getKey() + "="
                                                    + (cell.getValue().equals(RedoLiteral.UNKNOWN)
                                                            ? "?"
                                                            : cell.getValue().text()))
                                            .collect(Collectors.joining()));
            assertThat(Stream.concat(changes, Collections.nCopies(fixture.ambiguousUndos, "ambiguous").stream())
                            .collect(Collectors.joining("; ")))
                    .isEqualTo(expected);
        }
    }

    @Test
    void aRepeatedRollbackDoesNotEndTheNextTransactionInItsSlot() {
        try (AssemblerFixture fixture = new AssemblerFixture(folder)) {
            RedoRow rollback = row("R!", 0xFFFF_FFFFL, 5);
            Stream.of(row("U!C", 1, 4), rollback, row("U!D", 2, 6), rollback, row("C!", 2, 7))
                    .forEach(fixture::accept);

            assertThat(fixture.committed)
                    .singleElement()
                    .satisfies(changes -> assertThat(changes.get(0).values()).containsOnlyKeys("D"));
            assertThat(fixture.open()).isEmpty();
        }
    }

    private static RedoRow row(String signed, long sequence, long scn) {
        String step = signed.replace("-", "");
        String column = step.length() > 2 ? step.substring(2, 3) : "";
        String select = "select \"" + column + "\" into loc_c from \"O\".\"T\"" + WHERE;
        String block = "DECLARE loc_c CLOB; BEGIN " + select + " for update; ";
        String sql = switch (step.charAt(0)) {
            case 'I' -> "insert into \"O\".\"T\"(\"ID\",\"C\",\"D\") values ('1',EMPTY_CLOB(),EMPTY_CLOB())";
            case 'U' -> "update \"O\".\"T\" set \"" + column + "\" = 'small'" + WHERE;
            case 'W' ->
                block + "buf_c := '" + step.substring(4) + "'; dbms_lob.write(loc_c, " + (step.length() - 4) + ", "
                        + step.charAt(3) + ", buf_c); END;";
            case 'T' -> block + "dbms_lob.trim(loc_c, " + step.substring(3) + "); END;";
            case 'E' -> block + "dbms_lob.erase(loc_c, e_len, 3); END;";
            case 'X' -> "XML DOC BEGIN:  " + select;
            default -> "";
        };
        int code = new int[] {1, 2, 3, 7, 9, 10, 11, 29, 36, 68}["IDUCLWTERX".indexOf(step.charAt(0))];
        return new RedoRow(
                1,
                1,
                1,
                scn,
                0,
                code,
                RedoRow.xid(1, 1, sequence),
                signed.startsWith("-"),
                9,
                "",
                "AAAAAAAAAAAAAAAAA" + (step.charAt(1) == '?' ? "A" : "B"),
                sql,
                RedoRow.Pass.FIRST);
    }
}
