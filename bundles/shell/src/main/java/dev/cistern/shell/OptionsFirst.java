package dev.cistern.shell;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.apache.karaf.shell.api.console.CommandLine;
import org.apache.karaf.shell.api.console.Session;
import org.apache.karaf.shell.support.parsing.DefaultParser;

/** Moves a command's options in front of its arguments, because Karaf accepts no option after an argument. */
@Service
public final class OptionsFirst extends DefaultParser {
    static final Set<String> OPTIONS_WITH_VALUE = Set.of(
            "--from",
            "--since",
            "-n",
            "--limit",
            "--include",
            "--exclude",
            "--format",
            "--until",
            "--key",
            "--op",
            "--tx",
            "--at");

    private static final Pattern OPTION = Pattern.compile("--[a-z][a-z-]*(=.*)?|-[fn]");

    /** Matches {@code --} or a redirection. The words from there on are passed through unchanged. */
    private static final Pattern END_OF_OPTIONS = Pattern.compile("--|\\d*[<>&].*");

    @Override
    public String preprocess(Session session, CommandLine line) {
        return String.join(" ", reorder(List.of(line.getArguments())));
    }

    static List<String> reorder(List<String> words) {
        List<String> result = new ArrayList<>(words.subList(0, Math.min(1, words.size())));
        List<String> arguments = new ArrayList<>();
        int index = result.size();
        for (; index < words.size() && !END_OF_OPTIONS.matcher(words.get(index)).matches(); index++) {
            String word = words.get(index);
            (OPTION.matcher(word).matches() ? result : arguments).add(word);
            if (OPTIONS_WITH_VALUE.contains(word) && index + 1 < words.size()) {
                result.add(words.get(++index));
            }
        }
        result.addAll(arguments);
        result.addAll(words.subList(index, words.size()));
        return result;
    }
}
