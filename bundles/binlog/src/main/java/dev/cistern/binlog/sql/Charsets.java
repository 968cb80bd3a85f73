package dev.cistern.binlog.sql;

import dev.cistern.binlog.text.MySqlCharset;
import java.util.Optional;

/** The clauses that name a character set, for a database, a table or a column. */
final class Charsets {
    private Charsets() {}

    static boolean takeKeyword(Tokens tokens) {
        return tokens.take("CHARSET") || tokens.takePhrase("CHARACTER", "SET") || tokens.takePhrase("CHAR", "SET");
    }

    /** Reads what follows the keyword; empty for DEFAULT. */
    static Optional<MySqlCharset> name(Tokens tokens) {
        tokens.take("=");
        return tokens.take("DEFAULT") ? Optional.empty() : Optional.of(MySqlCharset.named(tokens.next()));
    }

    /** Reads what follows COLLATE; empty for DEFAULT, and for MariaDB's collations that go with several sets. */
    static Optional<MySqlCharset> collation(Tokens tokens) {
        tokens.take("=");
        return Optional.of(MySqlCharset.ofCollation(tokens.next())).filter(MySqlCharset::isKnown);
    }
}
