package dev.cistern.itests.harness;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Members of a cluster, each a real installation, with a load balancer in front of them. Each member has its own hosts file, in
 * which the others' names lead to {@link Link}s, so that any direction between two members can be cut.
 */
public final class TestCluster implements AutoCloseable {
    public static final String SECRET = "a secret for the test's members";

    private static final List<String> NAMES = List.of("a", "b", "c", "d");

    /** One member. Its logs are outside its installation, as on a disk of their own. */
    public record Node(String name, int port, Installation cistern, Path data) {
        public Api api() {
            return cistern.api();
        }

        public void signal(String signal) {
            Workspace.run(
                    new ProcessBuilder(
                            "sh",
                            "-c",
                            "kill -" + signal + " " + cistern.process().pid()),
                    "");
        }

        public void wipe() {
            Stream.of(data.toFile().listFiles()).forEach(entry -> Workspace.delete(entry.toPath()));
        }

        @Override
        public String toString() {
            return name;
        }
    }

    private final Map<String, Node> nodes = new LinkedHashMap<>();
    private final Map<String, Integer> ports = new HashMap<>();
    private final Map<List<String>, Link> links = new HashMap<>();
    private final List<Node> members = new CopyOnWriteArrayList<>();
    private final Set<Node> avoided = ConcurrentHashMap.newKeySet();
    private final AtomicInteger connections = new AtomicInteger();
    private final String label;
    private final Map<String, String> variables;
    private final Function<String, Path> disks;
    private final Link balancer;
    private boolean direct;

    public TestCluster(String label, Map<String, String> variables) {
        this(label, variables, name -> Workspace.scratch(label + "-" + name + "-data"));
    }

    /** Unpacks and starts nothing yet. {@code disks} gives each member's folder of logs. */
    public TestCluster(String label, Map<String, String> variables, Function<String, Path> disks) {
        this.label = label;
        this.variables = variables;
        this.disks = disks;
        NAMES.forEach(name -> ports.put(name, Workspace.freePort()));
        balancer = Await.unchecked(
                () -> new Link(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), this::nextHttpPort));
    }

    /** Lets the members reach each other without links, which would take CPU time from a benchmark. */
    public TestCluster withoutLinks() {
        direct = true;
        return this;
    }

    /** Starts a, b and c, and waits until they have formed the cluster. */
    public TestCluster start() {
        List<Node> first = NAMES.subList(0, 3).stream().map(this::node).toList();
        members.addAll(first);
        restart(first);
        return awaitAllUp();
    }

    /** Returns a member, and unpacks it if it is new. The member d lists all four, and the others list the first three. */
    public Node node(String name) {
        return nodes.computeIfAbsent(name, same -> Await.unchecked(() -> unpack(name)));
    }

    public List<Node> members() {
        return List.copyOf(members);
    }

    public List<Node> membersExcept(Node left) {
        return members.stream().filter(node -> node != left).toList();
    }

    /** The node that is no member at present. */
    public Node spare() {
        return NAMES.stream()
                .map(this::node)
                .filter(node -> !members.contains(node))
                .findFirst()
                .orElseThrow();
    }

    /** A client whose connections go to the members in turn. */
    public Api api() {
        Api direct = members.get(0).api();
        return new Api(balancer.port(), direct.user(), direct.password());
    }

    /** Waits until a member that is in use names a store's leader. */
    public Node leaderOf(String store) {
        return node(Await.value(
                        "a leader of " + store, () -> api().store(store).status(), status -> status.hasNonNull("node"))
                .get("node")
                .asText());
    }

    /** Takes members out of the load balancer, as its health check would, and moves all clients to other connections. */
    public void avoid(List<Node> down) {
        avoided.clear();
        avoided.addAll(down);
        balancer.cutAll();
    }

    /** Starts members that are not running, all at once. */
    public void restart(List<Node> stopped) {
        stopped.forEach(node -> node.cistern.launch());
        stopped.forEach(node -> node.cistern.awaitHealth());
    }

    /** Starts a node with an empty disk, which joins by itself. */
    public void add(Node node) {
        node.wipe();
        restart(List.of(node));
        members.add(node);
    }

    /** Removes a member, and stops it once it has handed its stores over. */
    public void remove(Node node) {
        members.remove(node);
        members.get(0)
                .api()
                .send("DELETE", "/api/v1/cluster/members/" + node.name, null)
                .ok();
        awaitAllUp();
        node.cistern.stop();
    }

    /** Drops or passes what one member sends to another, on the connections of both. */
    public void dropPackets(Node from, Node to, boolean dropped) {
        link(from, to).holdRequests(dropped);
        link(to, from).holdResponses(dropped);
    }

    /** Drops or passes the connections that one member opens to another, as a firewall does. */
    public void dropConnections(Node from, Node to, boolean dropped) {
        link(from, to).holdRequests(dropped);
    }

    public void isolate(Node node, boolean isolated) {
        for (Node other : membersExcept(node)) {
            dropPackets(node, other, isolated);
            dropPackets(other, node, isolated);
        }
    }

    /** Waits until every member sees all of them up, and each store led by one of them. */
    public TestCluster awaitAllUp() {
        Set<String> names = members.stream().map(Node::name).collect(Collectors.toSet());
        for (Node node : members) {
            Await.value("all members to be up for " + node, Duration.ofMinutes(3), () -> status(node), cluster -> {
                List<JsonNode> listed = cluster.get("members").valueStream().toList();
                long leaders = cluster.findValuesAsText("role").stream()
                        .filter("LEADER"::equals)
                        .count();
                return listed.stream()
                                .map(member -> member.get("name").asText())
                                .collect(Collectors.toSet())
                                .equals(names)
                        && listed.stream()
                                .allMatch(member -> member.get("state").asText().equals("UP"))
                        && leaders == listed.get(0).get("replicas").size();
            });
        }
        return this;
    }

    public JsonNode status(Node node) {
        return node.api().send("GET", "/api/v1/cluster", null).ok().json();
    }

    /** Installs a kind of sink through one member, and waits until all have it. */
    public TestCluster withSink(String kind) {
        members.get(0).cistern.withSink(kind);
        members.forEach(node -> Await.until("the sink on " + node, () -> node.cistern.isInstalled("sink-kinds", kind)));
        return this;
    }

    @Override
    public void close() {
        nodes.values().forEach(node -> node.cistern.close());
        balancer.close();
        links.values().forEach(Link::close);
    }

    private Link link(Node from, Node to) {
        return links.get(List.of(from.name, to.name));
    }

    private int nextHttpPort() {
        List<Node> usable =
                members.stream().filter(node -> !avoided.contains(node)).toList();
        return usable.isEmpty()
                ? Proxy.NOWHERE
                : usable.get(connections.incrementAndGet() % usable.size())
                        .api()
                        .port();
    }

    private Node unpack(String name) throws IOException {
        StringBuilder hosts = new StringBuilder(
                "127.0.0.1 localhost " + InetAddress.getLocalHost().getHostName() + "\n");
        for (String other : NAMES) {
            String address = direct || other.equals(name)
                    ? "127.0.0.1"
                    : "127.1." + NAMES.indexOf(name) + "." + (NAMES.indexOf(other) + 1);
            if (!address.equals("127.0.0.1")) {
                links.put(
                        List.of(name, other),
                        new Link(new InetSocketAddress(address, ports.get(other)), () -> ports.get(other)));
            }
            hosts.append(address + " " + other + ".test\n");
        }
        Path hostsFile = Files.writeString(
                Workspace.scratch(label + "-" + name + "-hosts").resolve("hosts"), hosts);
        Path data = disks.apply(name);
        Map<String, String> environment = new HashMap<>(variables);
        environment.put(
                "CISTERN_CLUSTER",
                NAMES.stream()
                        .limit(name.equals("d") ? 4 : 3)
                        .map(each -> each + "=" + each + ".test:" + ports.get(each))
                        .collect(Collectors.joining(",")));
        environment.put("CISTERN_NODE", name);
        environment.put("CISTERN_CLUSTER_SECRET", SECRET);
        environment.put("CISTERN_DATA", data.toString());
        environment.merge("EXTRA_JAVA_OPTS", "-Djdk.net.hosts.file=" + hostsFile, (given, own) -> given + " " + own);
        return new Node(name, ports.get(name), new Installation(label + "-" + name, environment), data);
    }
}
