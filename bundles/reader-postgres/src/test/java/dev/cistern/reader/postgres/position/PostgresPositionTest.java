package dev.cistern.reader.postgres.position;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Position;
import org.junit.jupiter.api.Test;

class PostgresPositionTest {
    @Test
    void formatVersionOneStaysReadable() {
        ByteWriter versionOne = new ByteWriter()
                .put(1)
                .putString("postgres")
                .putString("7001")
                .putString("app")
                .putVarLong(0x1_8000_00AFL);
        PostgresPosition position = PostgresPosition.decode(Position.of(versionOne.toByteArray(), ""));
        assertThat(position.text()).isEqualTo("1/800000AF");
        assertThat(PostgresPosition.decode(position)).isEqualTo(new PostgresPosition("7001", "app", 0x1_8000_00AFL));
    }

    @Test
    void anotherReadersPositionOrDatabaseIsRefused() {
        assertThatThrownBy(() -> PostgresPosition.decode(Position.of(new byte[] {1, 5}, "")))
                .hasMessageContaining("not written by");
        assertThatThrownBy(() -> new PostgresPosition("7001", "app", 1).requireSource("7001", "other"))
                .hasMessageContaining("belongs to app");
    }
}
