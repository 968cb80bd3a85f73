package dev.cistern.reader.mysql.position;

import dev.cistern.api.CisternException;
import dev.cistern.api.settings.Times;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.gtid.GtidPosition;
import dev.cistern.reader.mysql.connection.BinlogSource;
import java.time.Instant;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A place as people give it, in the {@code start} setting or when they reposition a store. */
@FunctionalInterface
public interface StartSetting {
    Pattern FILE_AND_OFFSET = Pattern.compile("([^:]*\\.[^:]*):(\\d{1,18})");
    Pattern DATE = Pattern.compile("\\d{4}-\\d\\d-\\d\\d([T ].*)?", Pattern.CASE_INSENSITIVE);

    MySqlPosition in(BinlogSource origin);

    static StartSetting parse(String text) {
        if (text.isEmpty()) {
            return BinlogSource::defaultStart;
        }
        if (text.equalsIgnoreCase("now")) {
            return BinlogSource::now;
        }
        if (text.equalsIgnoreCase("earliest")) {
            return origin -> origin.locator().earliest();
        }
        Matcher point = FILE_AND_OFFSET.matcher(text);
        if (point.matches()) {
            long offset = Math.max(BinlogOffset.FILE_START, Long.parseLong(point.group(2)));
            return origin -> origin.locator().at(new BinlogOffset(point.group(1), offset));
        }
        try {
            if (DATE.matcher(text).matches()) {
                Instant time = Times.parse(text).orElseThrow(IllegalArgumentException::new);
                return origin -> origin.at(time);
            }
            GtidPosition processed = GtidPosition.parse(text);
            return origin -> origin.after(processed);
        } catch (IllegalArgumentException e) {
            throw CisternException.invalid(
                            "The MySQL reader cannot start at '" + text + "'",
                            "Give now, earliest, a time with its zone such as 2026-03-01T10:00:00Z, a place such as binlog.000003:764,"
                                    + " or the GTID set already processed")
                    .because(e);
        }
    }
}
