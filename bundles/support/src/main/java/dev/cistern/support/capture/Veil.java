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
 * Keeps excluded columns off the disk, for a reader that buffers its source's raw records and decodes them at commit.
 * Raw records still hold the excluded columns, and the transaction buffer may spill to a file. So if {@code
 * exclude.columns} or {@code mask.columns} is set, each record is encrypted with a key that exists only in this object.
 *
 * <p>An encrypted record is a record number (a varlong, from which the IV is derived) followed by AES-CTR ciphertext.
 * Only the capture thread may use an instance.
 */
public final class Veil {

    private static final int BLOCK_BYTES = 16;

    private final ByteWriter encrypted = new ByteWriter();
    private final Cipher cipher;
    private final @Nullable SecretKey key;
    private long recordCount;

    public Veil(Settings settings) {
        try {
            cipher = Cipher.getInstance("AES/CTR/NoPadding");
            key = FilterRules.hidesValues(settings)
                    ? KeyGenerator.getInstance("AES").generateKey()
                    : null;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Returns the bytes to buffer for a record, which are valid until the next call. */
    public ByteWriter cover(ByteWriter record) {
        if (key == null) {
            return record;
        }
        byte[] ciphertext = crypt(key, ++recordCount, record.array(), 0, record.size());
        return encrypted.clear().putVarLong(recordCount).put(ciphertext);
    }

    /** Returns the original record for bytes that {@link #cover} produced. */
    public ByteReader lift(byte[] data, int offset, int length) {
        ByteReader in = new ByteReader(data, offset, length);
        if (key == null) {
            return in;
        }
        long recordNumber = in.varLong();
        return new ByteReader(crypt(key, recordNumber, data, in.position(), in.remaining()));
    }

    /** Encrypts or decrypts, which is the same operation in counter mode. */
    private byte[] crypt(SecretKey secret, long recordNumber, byte[] data, int offset, int length) {
        try {
            byte[] iv = ByteBuffer.allocate(BLOCK_BYTES).putLong(recordNumber).array();
            cipher.init(Cipher.ENCRYPT_MODE, secret, new IvParameterSpec(iv));
            return cipher.doFinal(data, offset, length);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
