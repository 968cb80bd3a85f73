package dev.cistern.reader.oceanbase.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Objects;

/**
 * Converts a geometry from EWKT, as the proxy sends it, to the bytes that SELECT returns: a 4-byte SRID followed by
 * WKB, both little-endian.
 */
record EwktParser(ByteReader in, ByteWriter out) {
    /** A kind's WKB type code is its index plus 1. A MULTI kind's code is that of its elements plus 3. */
    private static final List<String> KINDS = List.of(
            "POINT", "LINESTRING", "POLYGON", "MULTIPOINT", "MULTILINESTRING", "MULTIPOLYGON", "GEOMETRYCOLLECTION");

    private static final int POINT = 1;
    private static final int LINE = 2;
    private static final int POLYGON = 3;
    private static final int COLLECTION = 7;
    private static final int MAX_DEPTH = 64;

    static ByteWriter toWkb(ByteReader text, ByteWriter out) {
        EwktParser parser = new EwktParser(text, out);
        long srid = 0;
        if (text.take("SRID=".getBytes(UTF_8))) {
            String number = parser.readWord();
            srid = number.equals("NULL") ? 0 : Long.parseLong(number);
            parser.expect(';');
        }
        out.putLittleEndian(srid, 4);
        parser.parseTaggedGeometry(0);
        if (text.hasRemaining()) {
            throw new IllegalArgumentException("Unexpected text after the geometry");
        }
        return out;
    }

    private void parseTaggedGeometry(int depth) {
        String name = readWord().replace("GEOMCOLLECTION", "GEOMETRYCOLLECTION");
        parseGeometry(Objects.checkIndex(KINDS.indexOf(name), KINDS.size()) + 1, Objects.checkIndex(depth, MAX_DEPTH));
    }

    private void parseGeometry(int kind, int depth) {
        out.put(1).putLittleEndian(kind, 4);
        switch (kind) {
            case POINT -> {
                // The points of a MULTIPOINT may be written without parentheses.
                boolean enclosed = take('(');
                parsePoint();
                if (enclosed) {
                    expect(')');
                }
            }
            case LINE -> parseList(this::parsePoint);
            case POLYGON -> parseList(() -> parseList(this::parsePoint));
            case COLLECTION -> parseList(() -> parseTaggedGeometry(depth + 1));
            default -> parseList(() -> parseGeometry(kind - POLYGON, depth));
        }
    }

    private void parseList(Runnable element) {
        int countOffset = out.size();
        out.putLittleEndian(0, 4);
        if (!take('(')) {
            if (!readWord().equals("EMPTY")) {
                throw new IllegalArgumentException("Expected ( or EMPTY");
            }
            return;
        }
        int count = 0;
        while (!take(')')) {
            if (count++ > 0) {
                expect(',');
            }
            element.run();
        }
        ByteBuffer.wrap(out.array()).order(ByteOrder.LITTLE_ENDIAN).putInt(countOffset, count);
    }

    private void parsePoint() {
        out.putLittleEndian(Double.doubleToLongBits(Double.parseDouble(readWord())), 8);
        out.putLittleEndian(Double.doubleToLongBits(Double.parseDouble(readWord())), 8);
    }

    private String readWord() {
        take(' ');
        int start = in.position();
        while (in.hasRemaining() && " (),;".indexOf(in.array()[in.position()]) < 0) {
            in.skip(1);
        }
        return new String(in.array(), start, in.position() - start, UTF_8);
    }

    private boolean take(char symbol) {
        while (in.isAt(' ')) {
            in.skip(1);
        }
        return in.take(symbol);
    }

    private void expect(char symbol) {
        if (!take(symbol)) {
            throw new IllegalArgumentException("Expected " + symbol);
        }
    }
}
