package dev.cistern.reader.postgres.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import java.util.Arrays;

/**
 * Parses an array's text format. Any array may have several dimensions, quoted elements and nulls, whatever its
 * column's declaration. It reuses buffers, so only one thread may use it.
 */
final class ArrayParser implements ValueParser {
    private static final byte[] NULL = "NULL".getBytes(UTF_8);

    private final ValueParser elements;
    private final char delimiter;
    private final ByteWriter element = new ByteWriter(32);
    private final ByteReader elementText = new ByteReader();

    ArrayParser(ValueParser elements, char delimiter) {
        this.elements = elements;
        this.delimiter = delimiter;
    }

    @Override
    public void parse(ByteReader text, CellWriter out) {
        int dimensions = 0;
        while (dimensions < text.remaining() && text.array()[text.position() + dimensions] == '{') {
            dimensions++;
        }
        // Text that starts with explicit bounds has a lower bound other than 1. A list cannot express that, so the text
        // is stored as it is, with 0 dimensions.
        out.bytes(
                dimensions == 0
                        ? new ByteWriter().put(0).put(text.array(), text.position(), text.remaining())
                        : list(text, dimensions));
        // Release the buffer of a very large element.
        elementText.reset(element.clear().array(), 0, 0);
    }

    private ByteWriter list(ByteReader text, int dimensions) {
        ByteWriter list = new ByteWriter(32).put(dimensions);
        CellWriter cells = new CellWriter(list);
        text.skip(1);
        while (!text.take('}')) {
            if (dimensions > 1) {
                cells.bytes(list(text, dimensions - 1));
            } else {
                element(text, cells);
            }
            text.take(delimiter);
        }
        return list;
    }

    private void element(ByteReader text, CellWriter cells) {
        element.clear();
        if (text.take('"')) {
            while (!text.take('"')) {
                text.take('\\');
                element.put(text.u8());
            }
        } else {
            while (!text.isAt(delimiter) && !text.isAt('}')) {
                element.put(text.u8());
            }
            if (Arrays.equals(element.array(), 0, element.size(), NULL, 0, NULL.length)) {
                cells.sqlNull();
                return;
            }
        }
        elements.parse(elementText.reset(element.array(), 0, element.size()), cells);
    }
}
