package dev.cistern.filter;

import java.util.List;
import java.util.stream.IntStream;

/** A pattern for a dotted name, with a glob for each part. */
record NamePattern(List<Glob> parts) {
    boolean matches(List<String> name) {
        return IntStream.range(0, parts.size()).allMatch(i -> parts.get(i).matches(name.get(i)));
    }
}
