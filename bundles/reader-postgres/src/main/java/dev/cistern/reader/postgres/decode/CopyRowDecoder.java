package dev.cistern.reader.postgres.decode;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.reader.postgres.connection.PostgresSession;
import dev.cistern.reader.postgres.schema.PostgresCatalogue;
import dev.cistern.reader.postgres.schema.Relation;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Decodes lines of {@code COPY}'s text format with the same parsers as the stream, and remembers the last row's key.
 * Only the snapshot thread uses it.
 */
public final class CopyRowDecoder {
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final String ESCAPES = "bfnrtv";
    private static final String ESCAPED = "\b\f\n\r\t\013";

    private final TableDefinition definition;
    private final ValueParser[] parsers;
    private final List<Character> delimiters;
    private final int[] offsets;
    private final int[] lengths;
    private final ByteReader value = new ByteReader();
    private final ByteWriter lastKey = new ByteWriter();

    /** Each line must hold exactly the columns that {@code projection} keeps. */
    public CopyRowDecoder(
            PostgresSession session, TableId table, Relation relation, UnaryOperator<TableDefinition> projection) {
        PostgresCatalogue.TableDescription described = new PostgresCatalogue(session).describe(table, relation);
        List<Column> all = described.definition().columns();
        definition = projection.apply(described.definition());
        List<Column> kept = definition.columns();
        delimiters = kept.stream()
                .map(column -> described.delimiters().get(all.indexOf(column)))
                .toList();
        parsers = IntStream.range(0, kept.size())
                .mapToObj(i -> ValueParsers.of(kept.get(i), delimiters.get(i)))
                .toArray(ValueParser[]::new);
        offsets = new int[parsers.length];
        lengths = new int[parsers.length];
    }

    public TableDefinition definition() {
        return definition;
    }

    public void startAt(byte[] resumeKey) {
        lastKey.clear().put(resumeKey);
    }

    /** The last row's key: the text of each key column, prefixed by its length. */
    public byte[] resumeKey() {
        return lastKey.toByteArray();
    }

    /** Writes the cells of one line. The line is unescaped in place, so its bytes change. */
    public void write(ByteReader line, CellWriter cells) {
        byte[] data = line.array();
        int at = line.position();
        for (int i = 0; i < parsers.length; i++) {
            if (data[at] == '\\' && data[at + 1] == 'N') {
                cells.sqlNull();
                at += 3;
            } else {
                at = unescape(data, at, i) + 1;
                parsers[i].parse(value.reset(data, offsets[i], lengths[i]), cells);
            }
        }
        lastKey.clear();
        for (int column : definition.key()) {
            lastKey.putSized(data, offsets[column], lengths[column]);
        }
    }

    /** Formats each cell of a key as text that the server parses. */
    public List<String> textsOf(Row key) {
        return IntStream.range(0, key.size())
                .mapToObj(i -> {
                    int column = definition.key().get(i);
                    return ValuePrinter.of(definition.columns().get(column), delimiters.get(column), key, i);
                })
                .toList();
    }

    /** Unescapes one value in place, and returns the index of the separator that follows it. */
    private int unescape(byte[] data, int start, int column) {
        int from = indexOfSeparatorOrEscape(data, start);
        int to = from;
        for (byte next = data[from]; next != '\t' && next != '\n'; next = data[++from]) {
            if (next == '\\') {
                next = data[++from];
                int escape = ESCAPES.indexOf(next);
                next = escape < 0 ? next : (byte) ESCAPED.charAt(escape);
            }
            data[to++] = next;
        }
        offsets[column] = start;
        lengths[column] = to - start;
        return from;
    }

    /** Finds the next tab, line break or backslash. Most values have no escape, so it tests eight bytes at a time. */
    static int indexOfSeparatorOrEscape(byte[] data, int start) {
        int at = start;
        for (; at <= data.length - Long.BYTES; at += Long.BYTES) {
            long word = (long) LONG.get(data, at);
            long matches = bytesEqualTo('\t', word) | bytesEqualTo('\n', word) | bytesEqualTo('\\', word);
            if (matches != 0) {
                return at + Long.numberOfTrailingZeros(matches) / Byte.SIZE;
            }
        }
        while (data[at] != '\t' && data[at] != '\n' && data[at] != '\\') {
            at++;
        }
        return at;
    }

    /** Sets the high bit of the word's first byte that equals a character. Later bytes can be set wrongly. */
    private static long bytesEqualTo(char wanted, long word) {
        long difference = word ^ (ONES * wanted);
        return (difference - ONES) & ~difference & HIGH_BITS;
    }
}
