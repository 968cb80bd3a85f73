package dev.cistern.itests.oceanbase;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.Workspace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Installs the stand-in for libobcdc in the layout of the vendor's package, and builds Cistern's program as a user does. */
final class StandInLibrary {
    private static Path library;
    private static boolean programBuilt;

    private StandInLibrary() {}

    /** Returns the settings of a store that reads the tenant through the library, whose program is built. */
    static synchronized Map<String, String> storeSettings(Map<String, String> proxySettings) {
        Map<String, String> settings = withLibrary(proxySettings);
        if (!programBuilt) {
            Workspace.run(new ProcessBuilder("sh", "-c", buildCommand(settings)), "");
            programBuilt = true;
        }
        return settings;
    }

    static synchronized Map<String, String> withLibrary(Map<String, String> proxySettings) {
        if (library == null) {
            Path folder = Workspace.scratch("stand-in's libobcdc");
            Path source = Workspace.resource("stand-ins/libobcdc");
            Workspace.run(
                    new ProcessBuilder("cp", "-r", source.resolve("include").toString(), folder.toString()), "");
            library = Await.unchecked(() -> Files.createDirectory(folder.resolve("lib64")))
                    .resolve("libobcdc.so");
            Workspace.run(
                    new ProcessBuilder(
                            "c++",
                            "-shared",
                            "-fPIC",
                            "-Wall",
                            "-Wextra",
                            "-Werror",
                            "-I" + source.resolve("include"),
                            "-o",
                            library.toString(),
                            source.resolve("libobcdc.cpp").toString()),
                    "");
        }
        Map<String, String> settings = new HashMap<>(proxySettings);
        settings.remove("rootservers");
        settings.put("library", library.toString());
        return settings;
    }

    /** Returns the command that the check prints while the program is missing. */
    static String buildCommand(Map<String, String> settings) {
        return Installation.shared()
                .withReader("oceanbase")
                .api()
                .send("POST", "/api/v1/check", settings)
                .ok()
                .json()
                .at("/prerequisites/0/statements/0")
                .asText();
    }
}
