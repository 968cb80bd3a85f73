package dev.cistern.sink.kafka;

import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.settings.Setting;
import dev.cistern.api.sink.SinkContext;
import dev.cistern.api.sink.SinkProvider;
import dev.cistern.api.sink.SinkTarget;
import dev.cistern.api.sink.SinkWriter;
import java.security.Provider;
import java.security.Security;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;

/** Offers the Kafka sink to the runtime. */
@Component
public final class KafkaSinkProvider implements SinkProvider {
    /**
     * The security providers that {@link #deactivate} removed. Kafka registers its SASL providers only once per class
     * loader, so a restarted bundle must restore them itself.
     */
    private static final List<Provider> REMOVED_PROVIDERS = new CopyOnWriteArrayList<>();

    @Activate
    void activate() {
        REMOVED_PROVIDERS.forEach(Security::addProvider);
        REMOVED_PROVIDERS.clear();
    }

    /**
     * Removes Kafka's SASL providers from the JVM. They would pin this bundle's class loader, and hide the providers of
     * an updated bundle.
     */
    @Deactivate
    void deactivate() {
        for (Provider provider : Security.getProviders()) {
            if (ContextClassLoader.owns(provider.getClass())) {
                Security.removeProvider(provider.getName());
                REMOVED_PROVIDERS.add(provider);
            }
        }
    }

    @Override
    public String name() {
        return "kafka";
    }

    @Override
    public String description() {
        return "Kafka, a topic per table, exactly once";
    }

    @Override
    public String exampleUrl() {
        return "kafka://host:9092";
    }

    @Override
    public Set<String> schemes() {
        return Set.of("kafka");
    }

    @Override
    public List<Setting<?>> settings() {
        return KafkaKeys.ALL;
    }

    @Override
    public void validate(SinkTarget target) {
        ClientSettings.of(target, "");
    }

    @Override
    public List<Prerequisite> check(SinkTarget target, String logId) {
        return ContextClassLoader.call(() -> KafkaCheck.run(target, logId));
    }

    @Override
    public SinkWriter create(SinkTarget target, SinkContext context) {
        return new KafkaWriter(target, context);
    }
}
