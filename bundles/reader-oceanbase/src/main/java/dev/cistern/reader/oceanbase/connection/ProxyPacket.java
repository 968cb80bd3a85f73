package dev.cistern.reader.oceanbase.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.WireFormat;
import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.reader.oceanbase.decode.LogMessage;
import dev.cistern.reader.oceanbase.decode.LogMessageIterator;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4SafeDecompressor;

/**
 * One packet of version 2 of the log proxy's protocol.
 *
 * <p>A packet is a big-endian header of the version (2 bytes), the type (1) and the payload's length (4), followed by a
 * protobuf message. The client's handshake is preceded by a magic string. These fields are read:
 *
 * <pre>
 * HANDSHAKE_RESPONSE  1 error code, 3 the proxy's version
 * ERROR               1 error code, 2 message
 * DATA                1 compression (0 none, 1 LZ4), 2 uncompressed size, 4 message count, 100 log messages
 * </pre>
 *
 * @param numbers the varint fields, by field number
 * @param bytes the length-delimited fields, by field number
 */
public record ProxyPacket(int type, Map<Integer, Long> numbers, Map<Integer, ByteReader> bytes) {
    public static final int HANDSHAKE_RESPONSE = 2;
    public static final int DATA = 6;
    public static final int STATUS = 7;
    public static final int ERROR = -1;

    private static final int VERSION = 2;
    private static final int HANDSHAKE_REQUEST = 1;
    private static final String MAGIC = "xi53g]q";
    private static final int RECORDS_FIELD = 100;
    private static final int LZ4_MAX_RATIO = 255;

    /** Encodes the handshake request, the only packet that a client sends. */
    public static byte[] handshake(String ip, String clientId, String version, String configuration)
            throws IOException {
        ByteArrayOutputStream payload = new ByteArrayOutputStream();
        CodedOutputStream fields = CodedOutputStream.newInstance(payload);
        fields.writeString(2, ip);
        fields.writeString(3, clientId);
        fields.writeString(4, version);
        fields.writeString(6, configuration);
        fields.flush();
        ByteArrayOutputStream packet = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(packet);
        out.writeBytes(MAGIC);
        out.writeShort(VERSION);
        out.writeByte(HANDSHAKE_REQUEST);
        out.writeInt(payload.size());
        payload.writeTo(out);
        return packet.toByteArray();
    }

    /** Reads one packet. Memory is allocated as the bytes arrive, so a corrupt length cannot exhaust the heap. */
    public static ProxyPacket read(DataInputStream in, int limitBytes) throws IOException {
        int version = in.readUnsignedShort();
        if (version != VERSION) {
            throw CisternException.fatal(
                    "The response is not in oblogproxy's protocol",
                    "Check that url names the proxy's port, usually 2983, that it runs in CDC mode, and whether it needs sslMode=REQUIRED");
        }
        int type = in.readByte();
        int length = requireWithinLimit(Integer.toUnsignedLong(in.readInt()), limitBytes);
        byte[] payload = in.readNBytes(length);
        if (payload.length < length) {
            throw new EOFException();
        }
        ProxyPacket packet = new ProxyPacket(type, new HashMap<>(), new HashMap<>());
        try {
            packet.readFields(payload);
        } catch (InvalidProtocolBufferException e) {
            throw LogMessage.malformed("A packet cannot be read").because(e);
        }
        return packet;
    }

    /** Returns a varint field, or 0 if it is absent, since protobuf omits zero values. */
    public long number(int field) {
        return numbers.getOrDefault(field, 0L);
    }

    public String text(int field) {
        ByteReader value = bytes.getOrDefault(field, new ByteReader());
        return new String(value.array(), value.position(), value.remaining(), UTF_8);
    }

    /** Returns the log messages of a data packet, decompressing them if necessary. */
    public LogMessageIterator messages(int limitBytes) {
        ByteReader records = bytes.getOrDefault(RECORDS_FIELD, new ByteReader());
        long compression = number(1);
        long rawBytes = number(2);
        long count = number(4);
        if (compression == 0) {
            return new LogMessageIterator(records, count);
        }
        if (compression != 1 || rawBytes < 0 || rawBytes > (long) LZ4_MAX_RATIO * records.remaining()) {
            throw LogMessage.malformed(
                    "A packet has the compression type " + compression + " and an uncompressed size of " + rawBytes);
        }
        byte[] raw = new byte[requireWithinLimit(rawBytes, limitBytes)];
        try {
            LZ4SafeDecompressor lz4 = LZ4Factory.safeInstance().safeDecompressor();
            int size = lz4.decompress(records.array(), records.position(), records.remaining(), raw, 0, raw.length);
            if (size != raw.length) {
                throw LogMessage.malformed("A packet decompresses to less than its stated size");
            }
        } catch (LZ4Exception | IndexOutOfBoundsException e) {
            throw LogMessage.malformed("A packet cannot be decompressed").because(e);
        }
        return new LogMessageIterator(new ByteReader(raw), count);
    }

    private void readFields(byte[] payload) throws IOException {
        CodedInputStream in = CodedInputStream.newInstance(payload);
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            int field = WireFormat.getTagFieldNumber(tag);
            if (field > RECORDS_FIELD) {
                in.skipField(tag);
            } else if (WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_VARINT) {
                numbers.put(field, in.readInt64());
            } else if (WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_LENGTH_DELIMITED) {
                int length = in.readRawVarint32();
                in.skipRawBytes(length);
                bytes.put(field, new ByteReader(payload, in.getTotalBytesRead() - length, length));
            } else {
                in.skipField(tag);
            }
        }
    }

    static int requireWithinLimit(long size, int limitBytes) {
        if (size > limitBytes) {
            throw CisternException.fatal(
                    "A packet of " + size + " bytes exceeds the limit of " + limitBytes,
                    "Raise JAVA_MAX_MEM or packet.limit, or lower the proxy's max_packet_bytes");
        }
        return (int) size;
    }
}
