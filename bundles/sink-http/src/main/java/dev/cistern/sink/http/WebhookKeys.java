package dev.cistern.sink.http;

import dev.cistern.api.settings.Setting;
import java.time.Duration;
import java.util.List;

/** The settings that a webhook sink adds. */
final class WebhookKeys {
    static final Setting<String> SECRET = Setting.text(
            "secret",
            "",
            "The key of the signatures, as whsec_ and Base64; two, separated by a space, while you rotate it");
    static final Setting<Long> BATCH_SIZE = Setting.size(
            "batch.size", "64KB", 1 << 10, "The size of a request's body, which only a single larger record exceeds");
    static final Setting<Duration> TIMEOUT =
            Setting.duration("timeout", "30s", "How long a request may take before it is sent again");
    static final Setting<String> AUTHORITIES =
            Setting.text("ssl.ca", "", "A PEM file with the certificate authorities to trust; by default Java's");

    static final List<Setting<?>> ALL = List.of(SECRET, BATCH_SIZE, TIMEOUT, AUTHORITIES);

    private WebhookKeys() {}
}
