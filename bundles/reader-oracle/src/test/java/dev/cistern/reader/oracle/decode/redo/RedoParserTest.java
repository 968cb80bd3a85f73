package dev.cistern.reader.oracle.decode.redo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cistern.api.CisternException;
import dev.cistern.support.sql.SqlTokens;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;

class RedoParserTest {
    @Property(seed = "1")
    void anyNameAndAnyStringRoundTrip(
            @ForAll @Chars({'\'', ',', ' ', '(', ')', '|', '/', '*', '=', 'a', '\\', '"', '海'}) String text) {
        String name = SqlTokens.quote(text);
        String string = "'" + text.replace("'", "''") + "'";
        String national = text.chars()
                .mapToObj(unit -> unit > 127
                        ? "\\%04X".formatted(unit)
                        : Character.toString(unit).replace("\\", "\\\\").replace("'", "''"))
                .collect(Collectors.joining("", "UNISTR('", "')"));

        RedoStatement update = RedoParser.parse(
                "update " + name + "." + name + " set " + name + " = " + national + " where " + name + " = " + string);

        assertThat(update.table()).isEqualTo(text);
        assertThat(update.where())
                .isEqualTo(update.values())
                .isEqualTo(Map.of(text, new RedoLiteral(RedoLiteral.Kind.STRING, text)));
    }

    @Example
    void theUpdatesThatOpenAnXmlDocumentOrAnExtendedStringNameTheirColumnAndRow() {
        String update = "update \"O\".\"T\" a set a.\"DOC\" = %s where a.\"ID\" = 'it''s';";
        String block =
                "DECLARE\n TempLob CLOB;\n Stmt CLOB;\nBEGIN\n DBMS_LOB.CreateTemporary(TempLob, FALSE);\n Stmt := '%s';";

        assertThat(List.of(
                        update.formatted("XMLType(:1)"),
                        block.formatted(update.formatted(":DOC").replace("'", "''"))))
                .map(RedoParser::parse)
                .allSatisfy(statement -> {
                    assertThat(statement.operation()).isEqualTo(RedoStatement.Operation.XML_BEGIN);
                    assertThat(statement.column()).isEqualTo("DOC");
                    assertThat(statement.where())
                            .isEqualTo(Map.of("ID", new RedoLiteral(RedoLiteral.Kind.STRING, "it's")));
                });
    }

    @Property(seed = "2", tries = 3000)
    void corruptTextIsParsedOrRejectedWithAClearError(@ForAll long seed) {
        Random random = new Random(seed);
        StringBuilder sql = new StringBuilder(List.of(
                        "insert into \"O\".\"T\"(\"A\",\"B\") values (UNISTR('\\00E9') || 'x',/* JSON */ TO_DATE('a', 'b'));",
                        "DECLARE BEGIN select \"C\" into loc_c from \"O\".\"T\" where \"A\" IS NULL for update; buf_b := HEXTORAW('00'); dbms_lob.write(loc_b, 1, 1, buf_b);")
                .get(random.nextInt(2)));
        int at = random.nextInt(sql.length());
        sql.replace(
                at,
                at + random.nextInt(20),
                random.nextBoolean() ? "" : String.valueOf(sql.charAt(random.nextInt(sql.length()))));

        assertThat(Stream.ofNullable(catchThrowable(() -> RedoParser.parse(sql.toString()))))
                .allMatch(CisternException.class::isInstance);
    }
}
