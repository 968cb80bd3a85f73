package dev.cistern.sink.jdbc.dialect.mysql;

import dev.cistern.sink.jdbc.connection.TargetConnection;
import dev.cistern.sink.jdbc.dialect.Dialect;
import dev.cistern.sink.jdbc.dialect.TargetPrivileges;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads an account's privileges from SHOW GRANTS, which includes those of its active roles. */
record MySqlPrivileges(Dialect dialect) implements TargetPrivileges {
    private static final List<String> NEEDED =
            List.of("CREATE", "ALTER", "DROP", "SELECT", "INSERT", "UPDATE", "DELETE");
    private static final Pattern GRANT =
            Pattern.compile("GRANT ([A-Z_, ]+) ON (?:\\*|[`\"](.*)[`\"])\\.\\* TO .*", Pattern.DOTALL);

    @Override
    public String createAccount() {
        return "CREATE USER IF NOT EXISTS " + account() + " IDENTIFIED BY 'the password';";
    }

    @Override
    public List<String> grants() {
        return List.of("GRANT " + String.join(", ", NEEDED) + " ON "
                + dialect.quote(dialect.address().database()) + ".* TO " + account() + ";");
    }

    @Override
    public List<String> missing(TargetConnection connection, String namespace) throws SQLException {
        List<String> grants = connection.query("SHOW GRANTS", row -> row.getString(1));
        List<String> missing = new ArrayList<>();
        for (String database : Stream.of(dialect.address().database(), namespace)
                .filter(name -> !name.contains("*"))
                .distinct()
                .toList()) {
            for (String privilege : NEEDED) {
                if (grants.stream().noneMatch(grant -> gives(grant, privilege, database))) {
                    missing.add(privilege + " on " + database);
                }
            }
        }
        return missing;
    }

    private static boolean gives(String grant, String privilege, String database) {
        Matcher parts = GRANT.matcher(grant);
        return parts.matches()
                && Stream.of(parts.group(1).split(", ")).anyMatch(List.of(privilege, "ALL PRIVILEGES")::contains)
                && (parts.group(2) == null || database.matches(regexOf(parts.group(2))));
    }

    /** A grant names its databases by a pattern of LIKE. */
    private static String regexOf(String pattern) {
        return Pattern.compile("\\\\?.")
                .matcher(pattern)
                .results()
                .map(MatchResult::group)
                .map(part -> part.equals("%")
                        ? ".*"
                        : part.equals("_") ? "." : Pattern.quote(part.substring(part.length() - 1)))
                .collect(Collectors.joining());
    }

    private String account() {
        return dialect.quote(dialect.address().user()) + "@'%'";
    }
}
