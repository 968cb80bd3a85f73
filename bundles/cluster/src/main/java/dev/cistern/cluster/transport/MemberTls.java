package dev.cistern.cluster.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.CisternException;
import java.io.IOException;
import java.math.BigInteger;
import java.security.AlgorithmParameters;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.ECParameterSpec;
import java.security.spec.ECPoint;
import java.security.spec.ECPrivateKeySpec;
import java.security.spec.ECPublicKeySpec;
import java.time.Instant;
import java.util.Date;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLException;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.apache.ratis.thirdparty.io.grpc.netty.GrpcSslContexts;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslContext;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x9.ECNamedCurveTable;
import org.bouncycastle.asn1.x9.X9ECParameters;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/**
 * TLS from the cluster's secret. Every member derives the same key pair from it, and trusts only a peer that proves it has that
 * key. So there are no certificates to issue or renew.
 */
public final class MemberTls {
    private static final String CURVE = "secp256r1";
    private static final byte[] SALT = "cistern cluster key 1".getBytes(UTF_8);

    /** Anyone who connects sees the public key, and can test guesses of the secret against it. This makes each guess slow. */
    private static final int ITERATIONS = 200_000;

    /** More than the curve's 256 bits, so that reducing the number leaves no bias. */
    private static final int DERIVED_BITS = 512;

    private final KeyManager keys;
    private final SameKeyTrust trust;

    public MemberTls(String secret) {
        try {
            KeyPair pair = deriveKeys(secret);
            char[] noPassword = {};
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, noPassword);
            store.setKeyEntry("member", pair.getPrivate(), noPassword, new X509Certificate[] {certificateOf(pair)});
            KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            factory.init(store, noPassword);
            keys = factory.getKeyManagers()[0];
            trust = new SameKeyTrust(pair.getPublic());
        } catch (GeneralSecurityException | IOException | OperatorCreationException e) {
            throw CisternException.of(e);
        }
    }

    public GrpcTlsConfig forRatis() {
        return new GrpcTlsConfig(keys, trust, /* mTlsEnabled= */ true);
    }

    SslContext forClient() {
        try {
            return GrpcSslContexts.forClient()
                    .keyManager(keys)
                    .trustManager(trust)
                    .build();
        } catch (SSLException e) {
            throw CisternException.of(e);
        }
    }

    private static KeyPair deriveKeys(String secret) throws GeneralSecurityException {
        byte[] derived = SecretKeyFactory.getInstance("PBKDF2WithHmacSHA512")
                .generateSecret(new PBEKeySpec(secret.toCharArray(), SALT, ITERATIONS, DERIVED_BITS))
                .getEncoded();
        X9ECParameters curve = ECNamedCurveTable.getByName(CURVE);
        BigInteger scalar = new BigInteger(1, derived)
                .mod(curve.getN().subtract(BigInteger.ONE))
                .add(BigInteger.ONE);
        var product = curve.getG().multiply(scalar).normalize();
        ECPoint point = new ECPoint(
                product.getAffineXCoord().toBigInteger(),
                product.getAffineYCoord().toBigInteger());
        AlgorithmParameters named = AlgorithmParameters.getInstance("EC");
        named.init(new ECGenParameterSpec(CURVE));
        ECParameterSpec parameters = named.getParameterSpec(ECParameterSpec.class);
        KeyFactory factory = KeyFactory.getInstance("EC");
        return new KeyPair(
                factory.generatePublic(new ECPublicKeySpec(point, parameters)),
                factory.generatePrivate(new ECPrivateKeySpec(scalar, parameters)));
    }

    private static X509Certificate certificateOf(KeyPair pair)
            throws GeneralSecurityException, OperatorCreationException {
        X500Name name = new X500Name("CN=Cistern cluster");
        Date never = Date.from(Instant.parse("9999-12-31T23:59:59Z"));
        return new JcaX509CertificateConverter()
                .getCertificate(new JcaX509v3CertificateBuilder(
                                name, BigInteger.ONE, Date.from(Instant.EPOCH), never, name, pair.getPublic())
                        .build(new JcaContentSignerBuilder("SHA256withECDSA").build(pair.getPrivate())));
    }
}
