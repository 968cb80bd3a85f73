package dev.cistern.cluster.members;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.cluster.transport.Member;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The three variables that make an installation a member.
 *
 * @param listed the members in {@code CISTERN_CLUSTER}. They matter only until this one has joined.
 */
public record ClusterConfig(Member self, List<Member> listed, String secret) {
    private static final int MAX_MEMBERS = 15;
    private static final int MIN_SECRET_LENGTH = 16;
    private static final int MAX_PORT = 65_535;
    private static final Pattern ENTRY =
            Pattern.compile("([\\w.-]{1,63})\\s*=\\s*((?:[A-Za-z0-9.-]{1,253}|\\[[0-9A-Fa-f:.]{2,45}]):(\\d{1,5}))");
    private static final String FORM = "Write it as a=host:port,b=host:port,c=host:port";

    public static ClusterConfig from(Function<String, @Nullable String> environment) {
        Function<String, String> variable =
                name -> requireNonNullElse(environment.apply(name), "").strip();
        List<Member> listed = Stream.of(variable.apply("CISTERN_CLUSTER").split(",", -1))
                .map(String::strip)
                .filter(entry -> !entry.isEmpty())
                .map(ClusterConfig::memberOf)
                .toList();
        if (listed.isEmpty() || listed.size() > MAX_MEMBERS) {
            throw CisternException.invalid("CISTERN_CLUSTER must list 1 to " + MAX_MEMBERS + " members", FORM);
        }
        if (listed.stream().map(Member::name).distinct().count() < listed.size()
                || listed.stream().map(Member::address).distinct().count() < listed.size()) {
            throw CisternException.invalid(
                    "CISTERN_CLUSTER has a name or an address twice", "Give each member its own");
        }
        String name = variable.apply("CISTERN_NODE");
        Member self = listed.stream()
                .filter(member -> member.name().equals(name))
                .findAny()
                .orElseThrow(() -> CisternException.invalid(
                        "CISTERN_NODE is '" + name + "', which CISTERN_CLUSTER does not list",
                        "Set it to one of " + listed.stream().map(Member::name).collect(Collectors.joining(", "))
                                + ", or add this member to the list"));
        String secret = variable.apply("CISTERN_CLUSTER_SECRET");
        if (secret.length() < MIN_SECRET_LENGTH) {
            throw CisternException.invalid(
                    "CISTERN_CLUSTER_SECRET is not set, or has fewer than " + MIN_SECRET_LENGTH + " characters",
                    "Give all members the same random one, such as the output of openssl rand -hex 32");
        }
        return new ClusterConfig(self, listed, secret);
    }

    /** Whether all members run on this machine, so that no other machine needs to connect. */
    public boolean isOnLoopback() {
        try {
            for (Member member : listed) {
                if (!InetAddress.getByName(member.host()).isLoopbackAddress()) {
                    return false;
                }
            }
            return true;
        } catch (UnknownHostException e) {
            return false;
        }
    }

    /** Leaves out the secret. */
    @Override
    public String toString() {
        return self + " of " + listed;
    }

    private static Member memberOf(String entry) {
        Matcher parts = ENTRY.matcher(entry);
        if (!parts.matches() || Integer.parseInt(parts.group(3)) == 0 || Integer.parseInt(parts.group(3)) > MAX_PORT) {
            throw CisternException.invalid("CISTERN_CLUSTER has the entry '" + entry + "'", FORM);
        }
        return new Member(parts.group(1), parts.group(2));
    }
}
