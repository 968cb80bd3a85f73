package dev.cistern.reader.oceanbase.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Objects;

/** Turns EWKT into the bytes that SELECT returns: an SRID, then WKB in little-endian. */
final class EwktParser {
    private static final List<String> KINDS = List.of(
            "POINT", "LINESTRING", "POLYGON", "MULTIPOINT", "MULTILINESTRING", "MULTIPOLYGON", "GEOMETRYCOLLECTION");
    private static final int POINT = 1;
    private static final int LINE = 2;
    private static final int POLYGON = 3;
    private static final int COLLECTION = 7;
    private static final int MAX_DEPTH = 64;

    private final ByteReader in;
    private final ByteWriter out;

    private EwktParser(ByteReader in, ByteWriter out) {
        this.in = in;
        this.out = out;
    }

    static ByteWriter fromText(ByteReader text, ByteWriter out) {
        EwktParser reader = new EwktParser(text, out);
        long srid = 0;
        if (text.take("SRID=".getBytes(UTF_8))) {
            String number = reader.word();
            srid = number.equals("NULL") ? 0 : Long.parseLong(number);
            reader.expect(';');
        }
        out.putLittleEndian(srid, 4);
        reader.named(0);
        if (text.hasRemaining()) {
            throw new IllegalArgumentException("It goes on after the geometry");
        }
        return out;
    }

    private void named(int depth) {
        String name = word().replace("GEOMCOLLECTION", "GEOMETRYCOLLECTION");
        geometry(Objects.checkIndex(KINDS.indexOf(name), KINDS.size()) + 1, Objects.checkIndex(depth, MAX_DEPTH));
    }

    private void geometry(int kind, int depth) {
        out.put(1).putLittleEndian(kind, 4);
        switch (kind) {
            case POINT -> {
                // The points of a MULTIPOINT may stand without parentheses.
                boolean enclosed = take('(');
                point();
                if (enclosed) {
                    expect(')');
                }
            }
            case LINE -> list(this::point);
            case POLYGON -> list(() -> list(this::point));
            case COLLECTION -> list(() -> named(depth + 1));
            default -> list(() -> geometry(kind - POLYGON, depth));
        }
    }

    private void list(Runnable element) {
        int countAt = out.size();
        out.putLittleEndian(0, 4);
        if (!take('(')) {
            if (!word().equals("EMPTY")) {
                throw new IllegalArgumentException("No list");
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
        ByteBuffer.wrap(out.array()).order(ByteOrder.LITTLE_ENDIAN).putInt(countAt, count);
    }

    private void point() {
        out.putLittleEndian(Double.doubleToLongBits(Double.parseDouble(word())), 8);
        out.putLittleEndian(Double.doubleToLongBits(Double.parseDouble(word())), 8);
    }

    private String word() {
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
            throw new IllegalArgumentException("No " + symbol);
        }
    }
}
