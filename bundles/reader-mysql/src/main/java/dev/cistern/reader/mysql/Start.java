package dev.cistern.reader.mysql;

import dev.cistern.api.CisternException;
import dev.cistern.api.settings.Times;
import dev.cistern.binlog.event.LogPoint;
import dev.cistern.binlog.gtid.Gtids;
import dev.cistern.reader.mysql.origin.Origin;
import dev.cistern.reader.mysql.position.MySqlPosition;
import java.time.Instant;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A place as people give it, in the {@code start} setting or when they reposition a store. */
@FunctionalInterface
interface Start {
    Pattern FILE_AND_OFFSET = Pattern.compile("([^:]*\\.[^:]*):(\\d{1,18})");
    Pattern DATE = Pattern.compile("\\d{4}-\\d\\d-\\d\\d([T ].*)?", Pattern.CASE_INSENSITIVE);

    MySqlPosition in(Origin origin);

    static Start parse(String text) {
        if (text.isEmpty()) {
            return Origin::defaultStart;
        }
        if (text.equalsIgnoreCase("now")) {
            return Origin::now;
        }
        if (text.equalsIgnoreCase("earliest")) {
            return origin -> origin.locator().earliest();
        }
        Matcher point = FILE_AND_OFFSET.matcher(text);
        if (point.matches()) {
            long offset = Math.max(LogPoint.FILE_START, Long.parseLong(point.group(2)));
            return origin -> origin.locator().at(new LogPoint(point.group(1), offset));
        }
        try {
            if (DATE.matcher(text).matches()) {
                Instant time = Times.parse(text).orElseThrow(IllegalArgumentException::new);
                return origin -> origin.at(time);
            }
            Gtids processed = Gtids.parse(text);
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
