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
