package dev.cistern.api.reader;

import dev.cistern.api.model.TableId;
import java.util.List;

/**
 * What a reader finds when it looks at a source and changes nothing.
 *
 * @param tables all that it could capture, whatever the filter says
 */
public record Survey(List<Prerequisite> prerequisites, List<TableId> tables) {}
