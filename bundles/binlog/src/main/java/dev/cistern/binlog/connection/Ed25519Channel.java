package dev.cistern.binlog.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.shyiko.mysql.binlog.network.protocol.PacketChannel;
import com.github.shyiko.mysql.binlog.network.protocol.command.ByteArrayCommand;
import java.io.IOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.Signature;
import java.security.interfaces.EdECPrivateKey;
import java.security.spec.NamedParameterSpec;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A packet channel that answers MariaDB's {@code ed25519} challenge, which the library's login does not know. */
final class Ed25519Channel extends PacketChannel {
    /** The start of the packet with which a server switches to this login method. The nonce follows. */
    private static final byte[] SWITCH_REQUEST = "\u00FEclient_ed25519\0".getBytes(StandardCharsets.ISO_8859_1);

    /** MariaDB takes the password, of any length, as the private key. The JDK's key factory accepts only 32 bytes. */
    private record PasswordKey(String password) implements EdECPrivateKey {
        @Override
        public Optional<byte[]> getBytes() {
            return Optional.of(password.getBytes(UTF_8));
        }

        @Override
        public NamedParameterSpec getParams() {
            return NamedParameterSpec.ED25519;
        }

        @Override
        public String getAlgorithm() {
            return "EdDSA";
        }

        @Override
        public @Nullable String getFormat() {
            return null;
        }

        @Override
        public byte @Nullable [] getEncoded() {
            return null;
        }

        @Override
        public String toString() {
            return getAlgorithm();
        }
    }

    private final PasswordKey key;

    Ed25519Channel(Socket socket, String password) throws IOException {
        super(socket);
        key = new PasswordKey(password);
    }

    @Override
    public byte[] read() throws IOException {
        byte[] packet = super.read();
        if (Arrays.mismatch(packet, SWITCH_REQUEST) != SWITCH_REQUEST.length) {
            return packet;
        }
        try {
            Signature signature = Signature.getInstance("Ed25519");
            signature.initSign(key);
            signature.update(packet, SWITCH_REQUEST.length, packet.length - SWITCH_REQUEST.length);
            write(new ByteArrayCommand(signature.sign()));
        } catch (GeneralSecurityException e) {
            throw new IOException("this JVM cannot sign with Ed25519: " + e.getMessage(), e);
        }
        return super.read();
    }
}
