package dev.cistern.reader.oracle.schema;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A column of a table, which may be hidden from users. */
public record OracleColumn(
        String name,
        DataType type,
        Role role,
        boolean nullable,
        @Nullable String defaultValue) {
    /** How a column is stored and shown. The constants' names are stored in the schema history. */
    public enum Role {
        PLAIN,
        /** Visible, but its data is stored in a hidden column, as with XMLTYPE. */
        INDIRECT,
        /** Computed, and so not in the log. */
        VIRTUAL,
        HIDDEN,
        /** Marked by SET UNUSED. It is hidden, and keeps its storage position until it is dropped. */
        UNUSED
    }

    /** Whether the column appears in records. */
    public boolean isVisible() {
        return role == Role.PLAIN || role == Role.INDIRECT;
    }

    /** Whether the column has a storage position, and so counts when LogMiner numbers columns. */
    public boolean isStored() {
        return role != Role.INDIRECT && role != Role.VIRTUAL;
    }

    OracleColumn withNameAndRole(String newName, Role newRole) {
        return new OracleColumn(newName, type, newRole, nullable, defaultValue);
    }

    Column toColumn() {
        int scale = Math.max(-1, type.scale());
        LogicalType logical = type.logicalType();
        return new Column(
                name, logical, null, type.toString(), type.length(), scale, nullable, defaultValue, List.of());
    }

    void writeTo(ByteWriter out) {
        out.putString(name).putString(type.kind().name()).putString(type.name());
        out.putSignedVarLong(type.length()).putSignedVarLong(type.scale());
        out.putString(role.name()).put(nullable ? 1 : 0).putString(requireNonNullElse(defaultValue, ""));
    }

    static OracleColumn read(ByteReader in) {
        return new OracleColumn(
                in.string(),
                new DataType(OracleType.valueOf(in.string()), in.string(), (int) in.signedVarLong(), (int)
                        in.signedVarLong()),
                Role.valueOf(in.string()),
                in.u8() != 0,
                Optional.of(in.string()).filter(text -> !text.isEmpty()).orElse(null));
    }
}
