package dev.cistern.reader.oceanbase.decode;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.common.records.Gap;
import dev.cistern.mysql.charset.MySqlCharset;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decodes the rows of one version of one table. Immutable, so any thread may use it. */
public final class OceanBaseRowDecoder {
    /** The origin that marks a value as a placeholder for one that OceanBase did not log. */
    private static final int PADDING = 2;

    private static final int OLD_ROW_NOT_LOGGED = 2;
    private static final Pattern NUMBER = Pattern.compile("\\d{1,5}");

    /** A column that is not excluded, with its index in a message's arrays. */
    private record CapturedColumn(
            int index, OceanBaseColumn column, LogicalType type, MySqlCharset charset, boolean inKey) {}

    private final TableSchema schema;
    private final int columnCount;
    private final List<CapturedColumn> captured = new ArrayList<>();

    /**
     * Builds a decoder from the column descriptions in a row message.
     *
     * @param schemas returns the schema to store a table under, which lacks the excluded columns
     */
    public OceanBaseRowDecoder(TableId table, LogMessage sample, Function<TableDefinition, TableSchema> schemas) {
        List<OceanBaseColumn> columns = OceanBaseColumn.of(sample);
        List<Integer> key = keyOf(sample, columns.size());
        columnCount = columns.size();
        schema = schemas.apply(new TableDefinition(
                table, columns.stream().map(OceanBaseColumn::toColumn).toList(), key));
        Set<String> capturedNames = schema.columns().stream().map(Column::name).collect(Collectors.toSet());
        for (int i = 0; i < columnCount; i++) {
            OceanBaseColumn column = columns.get(i);
            if (!capturedNames.contains(column.name())) {
                continue;
            }
            LogicalType type = column.logicalType()
                    .orElseThrow(() -> unreadable(column, "is of the unknown type " + column.code()));
            if (EnumSet.of(LogicalType.TEXT, LogicalType.ENUM, LogicalType.SET).contains(type)
                    && !column.textCharset().isKnown()) {
                throw unreadable(column, "has the unknown character set " + column.charset());
            }
            captured.add(new CapturedColumn(i, column, type, column.textCharset(), key.contains(i)));
        }
    }

    public TableId table() {
        return schema.table();
    }

    /** Writes the record of a row message. If a value was logged only as a diff, a gap record follows. */
    public void decode(LogMessage message, RecordWriter writer, OceanBaseValueDecoder values, ChangeSink records) {
        int type = message.type();
        // A PUT overwrites a row. It becomes an update whose before image is unknown.
        Op op = type == LogMessage.INSERT ? Op.INSERT : type == LogMessage.DELETE ? Op.DELETE : Op.UPDATE;
        @Nullable
        ByteReader[] before =
                op.hasBefore() && type != LogMessage.PUT ? image(message, MessagePart.OLD_VALUES) : new ByteReader[0];
        @Nullable ByteReader[] after = op.hasAfter() ? image(message, MessagePart.NEW_VALUES) : new ByteReader[0];
        long[] oldOrigins = message.numbers(MessagePart.OLD_ORIGINS);
        long[] newOrigins = message.numbers(MessagePart.NEW_ORIGINS);
        long[] diffs = message.numbers(MessagePart.DIFFS);
        boolean marksPadding = message.has(MessagePart.OLD_ORIGINS);
        CellWriter cells = writer.start(op, schema).images();
        for (int k = 0; op.hasBefore() && k < captured.size(); k++) {
            CapturedColumn column = captured.get(k);
            int i = column.index();
            boolean logged = before.length > 0
                    && !hasMark(oldOrigins, i, PADDING)
                    && !hasMark(diffs, i, 1)
                    && (column.inKey() || message.category() != OLD_ROW_NOT_LOGGED)
                    && (marksPadding || before[i] != null || !column.column().isLob());
            write(column, logged, logged ? before[i] : null, values, cells);
        }
        String diffColumn = null;
        for (int k = 0; op.hasAfter() && k < captured.size(); k++) {
            CapturedColumn column = captured.get(k);
            int i = column.index();
            // Old versions do not mark padding, so a LOB that is null in both images may just not have been logged.
            boolean maybeNotLogged = !marksPadding
                    && before.length > 0
                    && before[i] == null
                    && after[i] == null
                    && column.column().isLob();
            boolean logged = !hasMark(newOrigins, i, PADDING) && !hasMark(diffs, i, 1) && !maybeNotLogged;
            write(column, logged, after[i], values, cells);
            diffColumn = hasMark(diffs, i, 1) ? column.column().name() : diffColumn;
        }
        records.accept(writer.encoded());
        if (diffColumn != null) {
            String reason = "The update before this changed " + diffColumn
                    + ", which the log holds only as a difference; set log_row_value_options to ''";
            new Gap(schema, reason).writeTo(records, writer);
        }
    }

    private void write(
            CapturedColumn column,
            boolean logged,
            @Nullable ByteReader value,
            OceanBaseValueDecoder values,
            CellWriter cells) {
        if (!logged) {
            cells.absent();
        } else if (value == null) {
            cells.sqlNull();
        } else {
            try {
                values.write(column.column(), column.type(), column.charset(), value, cells);
            } catch (IllegalArgumentException | IndexOutOfBoundsException | ArithmeticException | DateTimeException e) {
                // The cause is not attached, because its message may reveal the value.
                String declared = column.column().toColumn().declaredType();
                throw unreadable(column.column(), "has a value that is not a valid " + declared);
            }
        }
    }

    private @Nullable ByteReader[] image(LogMessage message, MessagePart part) {
        @Nullable ByteReader[] values = message.values(part);
        if (values.length != columnCount) {
            throw LogMessage.malformed(
                    "A row of " + table() + " has " + values.length + " values for " + columnCount + " columns");
        }
        return values;
    }

    private CisternException unreadable(OceanBaseColumn column, String problem) {
        return CisternException.fatal(
                "The column " + table() + "." + column.name() + " " + problem,
                "Exclude the column with exclude.columns, and report this with OceanBase's version");
    }

    /**
     * Returns the indexes of the key's columns in key order. The message's PRIMARY_KEY array is sorted by index, so the
     * order is taken from KEY_TEXT.
     */
    private static List<Integer> keyOf(LogMessage message, int columns) {
        long[] sorted = message.numbers(MessagePart.PRIMARY_KEY);
        String text = sorted.length == 0
                ? ""
                : message.texts(MessagePart.KEY_TEXT).stream().findFirst().orElse("");
        List<Integer> key = NUMBER.matcher(text)
                .results()
                .map(number -> Integer.valueOf(number.group()))
                .toList();
        if (!Arrays.equals(key.stream().mapToLong(index -> index).sorted().toArray(), sorted)
                || key.stream().anyMatch(index -> index >= columns)) {
            throw LogMessage.malformed("A row's two descriptions of its primary key disagree");
        }
        return key;
    }

    private static boolean hasMark(long[] marks, int index, int mark) {
        return index < marks.length && marks[index] == mark;
    }
}
