package dev.cistern.mysql.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The clause of an ALTER TABLE that does nothing but maintain some partitions.
 *
 * @param names the existing partitions that it names
 */
public record PartitionClause(Verb verb, List<String> names) {
    /** What happens to the partitions. */
    public enum Verb {
        ADD,
        DROP,
        TRUNCATE,
        REORGANIZE
    }

    /** Empty for any other statement, and for one that does not list the partitions that it changes. */
    public static Optional<PartitionClause> of(LoggedStatement query) {
        MySqlTokens tokens = new MySqlTokens(query.sql(), query.sqlMode(), query.database());
        if (!tokens.takePhrase("ALTER", "TABLE")) {
            return Optional.empty();
        }
        tokens.takeTableName();
        while (tokens.take("ALGORITHM", "LOCK")) {
            tokens.take("=");
            tokens.next();
            tokens.take(",");
        }
        return Stream.of(Verb.values())
                .filter(verb -> tokens.takePhrase(verb.name(), "PARTITION"))
                .findFirst()
                .flatMap(verb ->
                        verb == Verb.ADD ? Optional.of(new PartitionClause(verb, List.of())) : named(verb, tokens));
    }

    /** Whether the named partitions lose all their rows. */
    public boolean removesRows() {
        return verb == Verb.DROP || verb == Verb.TRUNCATE;
    }

    private static Optional<PartitionClause> named(Verb verb, MySqlTokens tokens) {
        tokens.takePhrase("IF", "EXISTS");
        tokens.skipAny("NO_WRITE_TO_BINLOG", "LOCAL");
        List<String> names = new ArrayList<>();
        do {
            if (!tokens.isName() || tokens.is("ALL")) {
                return Optional.empty();
            }
            names.add(tokens.next());
        } while (tokens.take(","));
        return tokens.atEnd() || tokens.is(";", "INTO")
                ? Optional.of(new PartitionClause(verb, names))
                : Optional.empty();
    }
}
