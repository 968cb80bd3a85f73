package dev.cistern.cluster.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.api.model.TableId;
import dev.cistern.api.storage.OffsetOutOfRangeException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import org.apache.ratis.thirdparty.io.grpc.Server;
import org.apache.ratis.thirdparty.io.grpc.netty.GrpcSslContexts;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyServerBuilder;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.ClientAuth;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslContextBuilder;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class RpcTest {
    public interface Shop {
        Map<String, List<TableId>> echo(Map<String, List<TableId>> tables, String note);

        void seek(long offset);
    }

    private static final MemberTls TLS = new MemberTls("the cluster's own secret");
    private static Server server;
    private static Member member;

    @BeforeAll
    static void start() throws IOException {
        RpcServer calls = new RpcServer();
        calls.serve(Shop.class, store -> new Shop() {
            @Override
            public Map<String, List<TableId>> echo(Map<String, List<TableId>> tables, String note) {
                return note == null ? tables : Map.of();
            }

            @Override
            public void seek(long offset) {
                throw new OffsetOutOfRangeException(offset, 5, 9);
            }
        });
        SslContextBuilder tls = SslContextBuilder.forServer(
                        TLS.forRatis().getKeyManager().getKeyManager())
                .trustManager(TLS.forRatis().getTrustManager().getTrustManager())
                .clientAuth(ClientAuth.REQUIRE);
        server = NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .sslContext(GrpcSslContexts.configure(tls).build())
                .addService(calls.definition())
                .build()
                .start();
        member = new Member("a", "127.0.0.1:" + server.getPort());
    }

    @AfterAll
    static void stop() {
        server.shutdownNow();
    }

    @Test
    void argumentsResultsAndFailuresArriveAsTheyWereSent() {
        try (RpcClient client = new RpcClient(new MemberTls("the cluster's own secret"))) {
            Shop shop = client.proxy(Shop.class, member);
            Map<String, List<TableId>> tables =
                    Map.of("é\"", List.of(TableId.of("a.b", "c"), new TableId("db", "schema", "t")));

            assertThat(shop.echo(tables, null)).isEqualTo(tables);
            assertThatThrownBy(() -> shop.seek(2))
                    .isInstanceOf(OffsetOutOfRangeException.class)
                    .hasMessage(new OffsetOutOfRangeException(2, 5, 9).getMessage());
        }
    }

    @Test
    void aMemberWithAnotherSecretIsRefused() {
        try (RpcClient client = new RpcClient(new MemberTls("somebody else's secret"))) {
            assertThatThrownBy(() -> client.proxy(Shop.class, member).seek(2))
                    .hasMessageContaining("the same CISTERN_CLUSTER_SECRET");
        }
    }
}
