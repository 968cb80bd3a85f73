package dev.cistern.cluster.settings;

import java.util.Base64;
import java.util.regex.Pattern;

/** Which files of {@code etc/} the members share, and to whom each belongs. */
final class SharedFiles {
    private static final Pattern NAME =
            Pattern.compile("cistern\\.(store|sink|source)-[a-z0-9_-]{1,63}\\.(cfg|state|tables|comparison|columns)");

    private SharedFiles() {}

    static boolean isShared(String fileName) {
        return NAME.matcher(fileName).matches();
    }

    /** Whether administrators may edit the file. Only Cistern writes the others. */
    static boolean isEditable(String fileName) {
        return fileName.endsWith(".cfg");
    }

    /** Whether a change of the file may start or stop something. */
    static boolean needsReload(String fileName) {
        return isEditable(fileName) || fileName.endsWith(".state");
    }

    /** The part of the name that all files of one store or sink have in common. */
    static String ownerOf(String fileName) {
        return fileName.substring(0, fileName.lastIndexOf('.'));
    }

    static String ownerOfStore(String store) {
        return "cistern.store-" + store;
    }

    static String encode(byte[] contents) {
        return Base64.getEncoder().encodeToString(contents);
    }

    static byte[] decode(String contents) {
        return Base64.getDecoder().decode(contents);
    }
}
