package dev.cistern.reader.mysql;

import dev.cistern.api.CisternException;
import dev.cistern.api.settings.Times;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.gtid.GtidPosition;
import dev.cistern.reader.mysql.connection.BinlogSource;
import dev.cistern.reader.mysql.position.MySqlPosition;
import java.time.Instant;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A parsed value of the {@code start} setting or of a reposition target. Parsing needs no connection, so settings can
 * be validated early; {@link #resolve} then finds the position in the binlog.
 */
@FunctionalInterface
interface StartSetting {
    Pattern FILE_AND_OFFSET = Pattern.compile("([^:]*\\.[^:]*):(\\d{1,18})");
    Pattern DATE = Pattern.compile("\\d{4}-\\d\\d-\\d\\d([T ].*)?", Pattern.CASE_INSENSITIVE);

    MySqlPosition resolve(BinlogSource binlog);

    static StartSetting parse(String text) {
        if (text.isEmpty()) {
            return BinlogSource::defaultStart;
        }
        if (text.equalsIgnoreCase("now")) {
            return BinlogSource::now;
        }
        if (text.equalsIgnoreCase("earliest")) {
            return binlog -> binlog.locator().earliest();
        }
        Matcher coordinates = FILE_AND_OFFSET.matcher(text);
        if (coordinates.matches()) {
            long offset = Math.max(BinlogOffset.FILE_START, Long.parseLong(coordinates.group(2)));
            return binlog -> binlog.locator().at(new BinlogOffset(coordinates.group(1), offset));
        }
        try {
            if (DATE.matcher(text).matches()) {
                Instant time = Times.parse(text).orElseThrow(IllegalArgumentException::new);
                return binlog -> binlog.at(time);
            }
            GtidPosition processed = GtidPosition.parse(text);
            return binlog -> binlog.after(processed);
        } catch (IllegalArgumentException e) {
            throw CisternException.invalid(
                            "A store cannot start at '" + text + "'",
                            "Give now, earliest, a time with its zone such as 2026-03-01T10:00:00Z, a position such as binlog.000003:764,"
                                    + " or the GTID set already processed")
                    .because(e);
        }
    }
}
