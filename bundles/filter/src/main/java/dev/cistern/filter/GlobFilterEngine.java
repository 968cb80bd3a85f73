package dev.cistern.filter;

import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.filter.FilterPattern;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.filter.TableFilter;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/** Compiles filter rules that are written as globs. */
@Component
public final class GlobFilterEngine implements FilterEngine {
    @Override
    public TableFilter compile(FilterRules rules) {
        return new GlobFilter(
                PatternParser.parse("include", rules.include(), 2),
                PatternParser.parse("exclude", rules.exclude(), 2),
                PatternParser.parse(FilterRules.EXCLUDE_COLUMNS.key(), rules.excludeColumns(), 3));
    }

    @Override
    public List<FilterPattern> columnPatterns(String setting, String patterns) {
        return List.copyOf(PatternParser.parse(setting, patterns, 3));
    }
}
