package dev.cistern.mysql.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/**
 * Extracts the labels from an ENUM or SET type as {@code information_schema} prints it, such as {@code enum('a','b')}.
 */
public final class EnumLabels {
    private EnumLabels() {}

    public static List<String> of(String declaredType) {
        MySqlTokens tokens = new MySqlTokens(declaredType, SqlMode.PLAIN, "");
        List<String> labels = new ArrayList<>();
        tokens.next();
        while (tokens.take("(", ",")) {
            labels.add(tokens.take("x") ? new String(HexFormat.of().parseHex(tokens.next()), UTF_8) : tokens.next());
        }
        return labels;
    }
}
