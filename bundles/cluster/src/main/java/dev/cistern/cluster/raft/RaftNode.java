package dev.cistern.cluster.raft;

import dev.cistern.api.CisternException;
import dev.cistern.cluster.members.ClusterConfig;
import dev.cistern.cluster.transport.Member;
import dev.cistern.cluster.transport.MemberTls;
import dev.cistern.common.files.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.GroupManagementRequest;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.statemachine.StateMachine;
import org.apache.ratis.thirdparty.io.grpc.ServerServiceDefinition;
import org.apache.ratis.util.ExitUtils;

/** This member's Ratis server, on which groups start and stop. Thread-safe. */
public final class RaftNode implements AutoCloseable {
    private final Member self;
    private final Path folder;
    private final RaftServer server;
    private final ClientId client = ClientId.randomId();
    private final AtomicLong calls = new AtomicLong();
    private final Map<RaftGroupId, StateMachine> starting = new ConcurrentHashMap<>();

    /** Starts listening. {@code calls} is served on the same port. */
    public RaftNode(ClusterConfig config, Path folder, MemberTls tls, ServerServiceDefinition calls) {
        self = config.self();
        this.folder = folder;
        // Ratis would otherwise end the JVM if its port is taken.
        ExitUtils.disableSystemExit();
        Parameters parameters = new Parameters();
        GrpcConfigKeys.TLS.setConf(parameters, tls.forRatis());
        GrpcConfigKeys.Server.setServicesCustomizer(parameters, (builder, types) -> builder.addService(calls));
        // Ratis starts every group that it finds in its folder, but a group can run only while its log is open. So the
        // server is built on a folder that does not exist.
        RaftProperties properties = RaftSettings.of(config);
        RaftServerConfigKeys.setStorageDir(
                properties, List.of(folder.resolve("none").toFile()));
        try {
            Files.createDirectories(folder);
            server = RaftServer.newBuilder()
                    .setServerId(idOf(self))
                    .setProperties(properties)
                    .setParameters(parameters)
                    .setStateMachineRegistry(starting::get)
                    .build();
            RaftServerConfigKeys.setStorageDir(server.getProperties(), List.of(folder.toFile()));
            server.start();
        } catch (IOException | ExitUtils.ExitException e) {
            throw CisternException.fatal(
                            "The member cannot start at " + self.address() + ": " + CisternException.rootOf(e),
                            "Free that port or correct CISTERN_CLUSTER, and restart Cistern")
                    .because(e);
        }
    }

    static RaftPeerId idOf(Member member) {
        return RaftPeerId.valueOf(member.toString());
    }

    static RaftPeer peerOf(Member member) {
        return RaftPeer.newBuilder()
                .setId(idOf(member))
                .setAddress(member.address())
                .build();
    }

    public Path folderOf(UUID group) {
        return folder.resolve(group.toString());
    }

    /** Drops the connections to a member that has come back. They may be dead without knowing it, or be in a backoff of minutes. */
    public void reconnect(Member member) {
        server.getServerRpc().handleException(idOf(member), new IOException("The member was away"), true);
    }

    @Override
    public void close() {
        try {
            server.close();
        } catch (IOException e) {
            throw CisternException.of(e);
        }
    }

    /** Starts a group from its folder. {@code firstVoters} counts only while that has no configuration. */
    Division start(UUID group, List<Member> firstVoters, GroupStateMachine machine) {
        RaftGroupId id = RaftGroupId.valueOf(group);
        RaftGroup voters =
                RaftGroup.valueOf(id, firstVoters.stream().map(RaftNode::peerOf).toList());
        starting.put(id, machine);
        try {
            try {
                server.groupManagementAsync(GroupManagementRequest.newAdd(
                                client, server.getId(), nextCall(), voters, /* format= */ false))
                        .join();
            } catch (CompletionException e) {
                machine.unlockFolder();
                throw new IOException(e);
            }
            return new Division(this, server.getDivision(id), machine);
        } catch (IOException e) {
            throw LocalFiles.unusable(folderOf(group), new IOException(CisternException.rootOf(e)));
        } finally {
            starting.remove(id);
        }
    }

    /** Stops a group, and keeps its folder. */
    void stop(RaftGroupId group) {
        // Ratis closes a group on the calling thread, and an interrupt would leave it half closed.
        CompletableFuture.supplyAsync(() -> remove(group), work -> new Thread(work, "cistern-raft-stop").start())
                .join();
    }

    RaftServer server() {
        return server;
    }

    ClientId client() {
        return client;
    }

    long nextCall() {
        return calls.incrementAndGet();
    }

    private RaftClientReply remove(RaftGroupId group) {
        try {
            return server.groupManagement(GroupManagementRequest.newRemove(
                    client,
                    server.getId(),
                    nextCall(),
                    group,
                    /* deleteDirectory= */ false,
                    /* renameDirectory= */ false));
        } catch (IOException e) {
            throw CisternException.of(e);
        }
    }
}
