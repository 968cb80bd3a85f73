package dev.cistern.support.capture;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.settings.Settings;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.KeyGenerator;
import javax.crypto.SecretKey;
import javax.crypto.spec.IvParameterSpec;
import org.jspecify.annotations.Nullable;

/**
 * For a reader that buffers its source's raw records and decodes them at commit. Raw records hold excluded columns and
 * may be spilled, so in a store that excludes any they are encrypted, with a key that only this object has.
 */
public final class Veil {

    private static final int BLOCK_BYTES = 16;

    private final ByteWriter veiled = new ByteWriter();
    private final Cipher cipher;
    private final @Nullable SecretKey key;
    private long count;

    public Veil(Settings settings) {
        try {
            cipher = Cipher.getInstance("AES/CTR/NoPadding");
            key = settings.get(FilterRules.EXCLUDE_COLUMNS).isEmpty()
                    ? null
                    : KeyGenerator.getInstance("AES").generateKey();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** What to buffer for a record; valid until the next call. */
    public ByteWriter cover(ByteWriter record) {
        return key == null
                ? record
                : veiled.clear().putVarLong(++count).put(apply(key, count, record.array(), 0, record.size()));
    }

    /** The record behind what was buffered. */
    public ByteReader lift(byte[] data, int offset, int length) {
        ByteReader in = new ByteReader(data, offset, length);
        if (key == null) {
            return in;
        }
        long number = in.varLong();
        return new ByteReader(apply(key, number, data, in.position(), in.remaining()));
    }

    /** In counter mode, encrypting and decrypting are the same. */
    private byte[] apply(SecretKey secret, long number, byte[] data, int offset, int length) {
        try {
            cipher.init(
                    Cipher.ENCRYPT_MODE,
                    secret,
                    new IvParameterSpec(
                            ByteBuffer.allocate(BLOCK_BYTES).putLong(number).array()));
            return cipher.doFinal(data, offset, length);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
