package dev.cistern.peer;

import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.stream.Collectors;

/**
 * Runs Debezium's engine with a properties file, and prints each message's topic, key, value and headers as a line of
 * JSON.
 */
public final class DebeziumEcho {
    private DebeziumEcho() {}

    public static void main(String[] arguments) throws IOException {
        Properties settings = new Properties();
        try (InputStream in = Files.newInputStream(Path.of(arguments[0]))) {
            settings.load(in);
        }
        DebeziumEngine<ChangeEvent<String, String>> engine = DebeziumEngine.create(Json.class, Json.class, Json.class)
                .using(settings)
                .notifying(event -> System.out.println(line(event)))
                .build();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(engine)));
        engine.run();
    }

    private static String line(ChangeEvent<String, String> event) {
        String headers = event.headers().stream()
                .map(header -> "\"" + header.getKey() + "\":" + header.getValue())
                .collect(Collectors.joining(","));
        return "{\"topic\":\"" + event.destination() + "\",\"key\":" + event.key() + ",\"value\":" + event.value()
                + ",\"headers\":{" + headers + "}}";
    }

    /** Closes the engine, which stores its offset as a stopped connector does. */
    private static void stop(DebeziumEngine<?> engine) {
        try {
            engine.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
