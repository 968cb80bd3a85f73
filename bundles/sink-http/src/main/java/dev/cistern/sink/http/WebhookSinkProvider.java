package dev.cistern.sink.http;

import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.settings.Setting;
import dev.cistern.api.sink.SinkContext;
import dev.cistern.api.sink.SinkProvider;
import dev.cistern.api.sink.SinkTarget;
import dev.cistern.api.sink.SinkWriter;
import java.util.List;
import java.util.Set;
import org.osgi.service.component.annotations.Component;

/** Offers the webhook sink to the runtime. */
@Component
public final class WebhookSinkProvider implements SinkProvider {
    @Override
    public String name() {
        return "http";
    }

    @Override
    public String description() {
        return "A webhook, in signed batches, at least once";
    }

    @Override
    public String exampleUrl() {
        return "https://host/changes";
    }

    @Override
    public Set<String> schemes() {
        return Set.of("https", "http");
    }

    @Override
    public List<Setting<?>> settings() {
        return WebhookKeys.ALL;
    }

    @Override
    public void validate(SinkTarget target) {
        Endpoint.of(target);
    }

    /** A receiver may act on any request, so the check sends none. */
    @Override
    public List<Prerequisite> check(SinkTarget target, String logId) {
        Endpoint endpoint = Endpoint.of(target);
        return List.of(
                Prerequisite.ok("Address", endpoint + ", to which no request was sent")
                        .orAdvise(endpoint.isEncrypted(), "Rows travel unencrypted; use https://."),
                Prerequisite.ok("Signatures", endpoint.isSigned() ? "Requests are signed" : "None")
                        .orAdvise(
                                endpoint.isSigned(),
                                "Set secret, so that the receiver can tell who sends the requests."));
    }

    @Override
    public boolean storesPosition() {
        return false;
    }

    /** A receiver keeps its rows when its address changes. */
    @Override
    public String destination(SinkTarget target) {
        return "";
    }

    @Override
    public SinkWriter create(SinkTarget target, SinkContext context) {
        return new WebhookWriter(target, context);
    }
}
