package dev.cistern.sink.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.CisternException;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Signs requests with the symmetric scheme of the Standard Webhooks specification. Not thread-safe. */
final class Signer {
    private static final String ALGORITHM = "HmacSHA256";
    private static final int MIN_KEY_BYTES = 24;

    private final List<Mac> keys;

    /** Takes any number of secrets, separated by spaces. */
    Signer(String secrets) {
        keys = Stream.of(secrets.split("\\s+", -1))
                .filter(secret -> !secret.isEmpty())
                .map(Signer::keyOf)
                .toList();
    }

    boolean hasKey() {
        return !keys.isEmpty();
    }

    /** Returns the value of the header {@code webhook-signature}, which has one signature per key. */
    String sign(String id, long epochSecond, byte[] body) {
        StringJoiner signatures = new StringJoiner(" ");
        for (Mac key : keys) {
            key.update((id + "." + epochSecond + ".").getBytes(UTF_8));
            signatures.add("v1," + Base64.getEncoder().encodeToString(key.doFinal(body)));
        }
        return signatures.toString();
    }

    private static Mac keyOf(String secret) {
        try {
            byte[] key = Base64.getDecoder().decode(secret.replaceFirst("^whsec_", ""));
            if (key.length < MIN_KEY_BYTES) {
                throw invalidSecret();
            }
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(new SecretKeySpec(key, ALGORITHM));
            return mac;
        } catch (IllegalArgumentException notBase64) {
            throw invalidSecret();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static CisternException invalidSecret() {
        return CisternException.invalid(
                "The setting secret is not whsec_ followed by at least " + MIN_KEY_BYTES + " bytes in Base64",
                "Make one with: echo whsec_$(openssl rand -base64 32)");
    }
}
