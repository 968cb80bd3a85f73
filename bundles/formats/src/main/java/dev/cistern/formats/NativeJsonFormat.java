package dev.cistern.formats;

import dev.cistern.api.format.RecordFormat;
import dev.cistern.api.format.RecordRenderer;
import org.osgi.service.component.annotations.Component;

/** Cistern's own format: one JSON object a line. */
@Component
public final class NativeJsonFormat implements RecordFormat {
    @Override
    public String name() {
        return "json";
    }

    @Override
    public RecordRenderer newRenderer() {
        return new NativeJsonRenderer();
    }
}
