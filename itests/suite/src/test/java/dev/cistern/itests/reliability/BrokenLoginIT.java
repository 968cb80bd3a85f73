package dev.cistern.itests.reliability;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.CopyTarget;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.Proxy;
import dev.cistern.itests.harness.StoreClient;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Breaks a login at each of the server's first bytes. None may count as a refusal, which would stop a store or a sink. */
@Tag("slow")
class BrokenLoginIT {
    private static final String NAME = "broken_login";
    private static final int LOGIN_BYTES = 200;

    private final Installation cistern = Installation.shared().withSink("jdbc");

    static Stream<Database> databases() {
        return Stream.of(PostgresServer.shared(18).client(), MySqlServer.plain().client());
    }

    @ParameterizedTest
    @MethodSource("databases")
    void aSourceIsTriedAgain(Database source) throws IOException {
        try (Proxy proxy = new Proxy(source.port())) {
            assertUnreachableAtEachByte(proxy, "/api/v1/check", proxy.reroute(source.storeSettings(NAME)));
        }
    }

    @ParameterizedTest
    @MethodSource("databases")
    void aTargetIsTriedAgain(Database target) throws IOException {
        target.recreate(NAME);
        try (Proxy proxy = new Proxy(target.port());
                StoreClient store = cistern.api().store(NAME).create(target.storeSettings(NAME))) {
            Map<String, String> settings = CopyTarget.settings(target, NAME, proxy.port());
            settings.put("store", NAME);
            assertUnreachableAtEachByte(proxy, cistern.api().sink(NAME).path() + "/check", settings);
        }
    }

    private void assertUnreachableAtEachByte(Proxy proxy, String check, Map<String, String> settings) {
        for (int bytes = 0; bytes < LOGIN_BYTES; bytes++) {
            proxy.scheduleCutAfter(bytes);
            assertThat(cistern.api().send("POST", check, settings).ok().body())
                    .as("after %d bytes", bytes)
                    .contains("Cannot reach");
        }
    }
}
