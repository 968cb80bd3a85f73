package dev.cistern.shell;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.apache.karaf.shell.api.console.CommandLine;
import org.apache.karaf.shell.api.console.Session;
import org.apache.karaf.shell.support.parsing.DefaultParser;

/** Moves a command's options before its arguments, since Karaf takes none after them. */
@Service
public final class OptionsFirst extends DefaultParser {
    static final Set<String> WITH_VALUE =
            Set.of("--from", "--since", "-n", "--limit", "--include", "--exclude", "--format");

    private static final Pattern OPTION = Pattern.compile("--[a-z][a-z-]*(=.*)?|-[fn]");

    /** After one of these, the words belong to the shell or are meant as they stand. */
    private static final Pattern END = Pattern.compile("--|\\d*[<>&].*");

    @Override
    public String preprocess(Session session, CommandLine line) {
        return String.join(" ", reordered(List.of(line.getArguments())));
    }

    static List<String> reordered(List<String> words) {
        List<String> result = new ArrayList<>(words.subList(0, Math.min(1, words.size())));
        List<String> arguments = new ArrayList<>();
        int at = result.size();
        for (; at < words.size() && !END.matcher(words.get(at)).matches(); at++) {
            String word = words.get(at);
            (OPTION.matcher(word).matches() ? result : arguments).add(word);
            if (WITH_VALUE.contains(word) && at + 1 < words.size()) {
                result.add(words.get(++at));
            }
        }
        result.addAll(arguments);
        result.addAll(words.subList(at, words.size()));
        return result;
    }
}
