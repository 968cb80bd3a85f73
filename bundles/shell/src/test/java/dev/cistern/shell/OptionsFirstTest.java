package dev.cistern.shell;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.apache.karaf.shell.api.action.Option;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsFirstTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            value = {
                "cdc:delete shop --purge # cdc:delete --purge shop",
                "cdc:tail -n 5 shop --from earliest -f # cdc:tail -n 5 --from earliest -f shop",
                "cdc:create shop --json mysql://h password=--x # cdc:create --json shop mysql://h password=--x",
                "cdc:status shop --json > out # cdc:status --json shop > out",
                "cdc:seek shop reader -5 # cdc:seek shop reader -5"
            })
    void optionsAreAcceptedInAnyPosition(String typed, String passedOn) {
        assertThat(OptionsFirst.reorder(List.of(typed.split(" ", -1)))).containsExactly(passedOn.split(" ", -1));
    }

    @Test
    void everyOptionWithAValueIsListed() {
        assertThat(Stream.of(QueryCommand.class, TailCommand.class, RowsCommand.class)
                        .flatMap(command -> Stream.of(command.getDeclaredFields()))
                        .filter(field -> field.isAnnotationPresent(Option.class) && field.getType() != boolean.class)
                        .map(field -> field.getAnnotation(Option.class))
                        .flatMap(option -> Stream.concat(Stream.of(option.name()), Stream.of(option.aliases())))
                        .distinct())
                .containsExactlyInAnyOrderElementsOf(OptionsFirst.OPTIONS_WITH_VALUE);
    }
}
