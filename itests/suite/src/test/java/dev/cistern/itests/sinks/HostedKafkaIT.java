package dev.cistern.itests.sinks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.KafkaBroker;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.SinkClient;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import javax.security.auth.Subject;
import javax.security.auth.callback.CallbackHandler;
import javax.xml.namespace.QName;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.server.policy.CreateTopicPolicy;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Gives a real broker the habits of a hosted one: a policy against small segments, and a login through a provider's own jar. */
@Tag("slow")
class HostedKafkaIT {
    private static final String SHOP = "hosted";

    /** Refuses segments below Confluent Cloud's minimum. */
    public static final class LargeSegments implements CreateTopicPolicy {
        @Override
        public void validate(RequestMetadata topic) {
            if (!topic.topic().startsWith("__")
                    && Long.parseLong(topic.configs().getOrDefault("segment.bytes", "104857600")) < 52_428_800) {
                throw new PolicyViolationException("segment.bytes is too small");
            }
        }

        @Override
        public void configure(Map<String, ?> settings) {}

        @Override
        public void close() {}
    }

    /** Logs in with credentials that only it knows, and uses a part of the JDK that the sink's bundle does not import. */
    public static final class CloudLogin extends PlainLoginModule {
        @Override
        public void initialize(Subject subject, CallbackHandler handler, Map<String, ?> state, Map<String, ?> options) {
            super.initialize(
                    subject,
                    handler,
                    state,
                    Map.of("username", new QName(KafkaBroker.USER).getLocalPart(), "password", KafkaBroker.PASSWORD));
        }
    }

    @Test
    void theSinkLogsInWithAModuleFromDriversAndCreatesItsTopics() throws IOException {
        MySql mysql = MySqlServer.plain().client();
        mysql.recreate(SHOP);
        Installation cistern = Installation.shared().withSink("kafka");
        Path classes = Workspace.root().resolve("itests/suite/target/test-classes");
        try (KafkaBroker broker = new KafkaBroker("kafka-hosted", KafkaBroker.Jit.FAST_START);
                StoreClient store = cistern.api().store(SHOP).create(mysql.storeSettings(SHOP));
                SinkClient sink = cistern.api().sink(SHOP)) {
            broker.restartWith("create.topic.policy.class.name=" + LargeSegments.class.getName(), classes);
            sink.put(
                    SHOP,
                    broker.secureUrl(),
                    "producer.security.protocol",
                    "SASL_SSL",
                    "producer.sasl.mechanism",
                    "PLAIN",
                    "producer.sasl.jaas.config",
                    CloudLogin.class.getName() + " required;",
                    "producer.ssl.truststore.type",
                    "PEM",
                    "producer.ssl.truststore.location",
                    broker.certificate().toString());
            assertThat(sink.awaitState("FAILED")).contains("CloudLogin", "drivers/kafka");

            String entry = CloudLogin.class.getName().replace('.', '/') + ".class";
            try (JarOutputStream jar = new JarOutputStream(
                    Files.newOutputStream(Files.createDirectories(cistern.home().resolve("drivers/kafka"))
                            .resolve("cloud.jar")))) {
                jar.putNextEntry(new JarEntry(entry));
                Files.copy(classes.resolve(entry), jar);
            }
            sink.send("POST", "/start", null).ok();
            store.awaitMarker(mysql, SHOP);
            sink.awaitDelivery(store);
            assertThat(broker.read("hosted.hosted.marker")).hasSize(1);
        }
    }
}
