package dev.cistern.sink.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SignerTest {
    /** The example that the Standard Webhooks project publishes for its libraries. */
    private static final String SECRET = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";

    private static final String SIGNATURE = "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=";

    @Test
    void signsThePublishedExampleOnceForEachKey() {
        assertThat(signWith(SECRET)).isEqualTo(SIGNATURE);
        assertThat(signWith("A".repeat(32) + "  " + SECRET))
                .matches("v1,\\S{44} .*")
                .endsWith(" " + SIGNATURE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"whsec_", "hunter2", "whsec_not-base64-not-base64-not-base64-not"})
    void refusesAWeakOrMalformedSecretWithoutShowingIt(String secret) {
        assertThatThrownBy(() -> new Signer(secret))
                .hasMessageContaining("openssl rand")
                .hasMessageNotContaining("hunter2")
                .hasNoCause();
    }

    private static String signWith(String secrets) {
        return new Signer(secrets)
                .sign("msg_p5jXN8AQM9LWM0D4loKWxJek", 1_614_265_330, "{\"test\": 2432232314}".getBytes(UTF_8));
    }
}
