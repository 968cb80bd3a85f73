package dev.cistern.example.lines;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.ReaderProvider;
import dev.cistern.api.reader.Source;
import dev.cistern.api.reader.SourceReader;
import dev.cistern.api.settings.Setting;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.osgi.service.component.annotations.Component;

/** Registers the reader for {@code lines://} URLs, and declares its one setting. */
@Component
public final class LinesProvider implements ReaderProvider {
    private static final Setting<String> TABLE = Setting.text("table", "lines", "The table that the rows belong to");

    @Override
    public String name() {
        return "lines";
    }

    @Override
    public String description() {
        return "The lines of a text file";
    }

    @Override
    public Set<String> schemes() {
        return Set.of("lines");
    }

    @Override
    public String exampleUrl() {
        return "lines:///var/log/app.log";
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(TABLE);
    }

    @Override
    public void validate(Source source) {
        if (!source.host().isEmpty()
                || source.path().isEmpty()
                || !source.start().matches("|earliest")) {
            throw CisternException.invalid(
                    "This reader can only read a local file from its beginning",
                    "Write url as " + exampleUrl() + ", and leave start out");
        }
    }

    @Override
    public SourceReader create(Source source, Capture capture) {
        return new LinesReader(Path.of("/" + source.path()), source.settings().get(TABLE), capture);
    }
}
