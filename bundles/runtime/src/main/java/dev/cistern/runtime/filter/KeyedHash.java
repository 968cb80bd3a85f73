package dev.cistern.runtime.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.Temporal;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Computes the values of masked columns: HMAC-SHA256 in hexadecimal. Thread-safe. */
final class KeyedHash {
    private static final String ALGORITHM = "HmacSHA256";
    private static final int KEY_ID_LENGTH = 8;

    private final ThreadLocal<Mac> macs;

    @SuppressWarnings("ThreadLocalUsage") // Each store has its own key, and a reader may decode on several threads.
    KeyedHash(String secret) {
        macs = ThreadLocal.withInitial(() -> newMac(secret));
    }

    /** Tells keys apart without revealing them. */
    String keyId() {
        return hash("The id of a key of mask.secret".getBytes(UTF_8)).substring(0, KEY_ID_LENGTH);
    }

    /** Hashes the first cell of a row, which must have a value. */
    byte[] of(LogicalType type, Row value) {
        return hash(canonical(type, value)).getBytes(UTF_8);
    }

    /** Equal values get equal bytes whatever their declared size or scale, so that they join, and widening a column changes no hash. */
    private static byte[] canonical(LogicalType type, Row value) {
        return switch (type) {
            case BOOLEAN, INTEGER -> Long.toString(value.integer(0)).getBytes(UTF_8);
            case UNSIGNED, BITS -> Long.toUnsignedString(value.integer(0)).getBytes(UTF_8);
            case FLOAT -> Double.toHexString(value.float32(0)).getBytes(UTF_8);
            case DOUBLE -> Double.toHexString(value.float64(0)).getBytes(UTF_8);
            case DECIMAL -> withoutTrailingZeros(value.text(0)).getBytes(UTF_8);
            case DATE, TIME, DATETIME, INSTANT -> {
                ByteWriter text = new ByteWriter();
                value.temporal(0, new Temporal()).format(type == LogicalType.TIME ? type : LogicalType.DATETIME, text);
                yield withoutTrailingZeros(text.toString()).getBytes(UTF_8);
            }
            default -> Arrays.copyOfRange(value.array(), value.offset(0), value.offset(0) + value.length(0));
        };
    }

    private static String withoutTrailingZeros(String number) {
        int end = number.length();
        if (number.contains(".")) {
            while (number.charAt(end - 1) == '0') {
                end--;
            }
            end -= number.charAt(end - 1) == '.' ? 1 : 0;
        }
        return number.substring(0, end);
    }

    private String hash(byte[] bytes) {
        return HexFormat.of().formatHex(macs.get().doFinal(bytes));
    }

    private static Mac newMac(String secret) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(new SecretKeySpec(secret.getBytes(UTF_8), ALGORITHM));
            return mac;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
