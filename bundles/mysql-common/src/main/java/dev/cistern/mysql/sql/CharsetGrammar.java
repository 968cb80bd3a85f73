package dev.cistern.mysql.sql;

import dev.cistern.mysql.charset.MySqlCharset;
import java.util.Optional;

/** The clauses that name a character set, for a database, a table or a column. */
final class CharsetGrammar {
    private CharsetGrammar() {}

    static boolean takeKeyword(MySqlTokens tokens) {
        return tokens.take("CHARSET") || tokens.takePhrase("CHARACTER", "SET") || tokens.takePhrase("CHAR", "SET");
    }

    /** Reads what follows the keyword; empty for DEFAULT. */
    static Optional<MySqlCharset> name(MySqlTokens tokens) {
        tokens.take("=");
        return tokens.take("DEFAULT") ? Optional.empty() : Optional.of(MySqlCharset.named(tokens.next()));
    }

    /** Reads what follows COLLATE; empty for DEFAULT, and for MariaDB's collations that go with several sets. */
    static Optional<MySqlCharset> collation(MySqlTokens tokens) {
        tokens.take("=");
        return Optional.of(MySqlCharset.ofCollation(tokens.next())).filter(MySqlCharset::isKnown);
    }
}
