package dev.cistern.mysql.sql;

import dev.cistern.mysql.charset.MySqlCharset;
import java.util.Optional;

/** Parses the CHARACTER SET and COLLATE clauses of a database, a table or a column. */
final class CharsetGrammar {
    private CharsetGrammar() {}

    static boolean takeKeyword(MySqlTokens tokens) {
        return tokens.take("CHARSET") || tokens.takePhrase("CHARACTER", "SET") || tokens.takePhrase("CHAR", "SET");
    }

    /** Parses what follows CHARACTER SET. Returns empty for DEFAULT. */
    static Optional<MySqlCharset> parseCharset(MySqlTokens tokens) {
        tokens.take("=");
        return tokens.take("DEFAULT") ? Optional.empty() : Optional.of(MySqlCharset.named(tokens.next()));
    }

    /**
     * Parses what follows COLLATE, and returns the collation's character set. Returns empty for DEFAULT, and for
     * MariaDB's collations that apply to several character sets.
     */
    static Optional<MySqlCharset> parseCollation(MySqlTokens tokens) {
        tokens.take("=");
        return Optional.of(MySqlCharset.ofCollation(tokens.next())).filter(MySqlCharset::isKnown);
    }
}
