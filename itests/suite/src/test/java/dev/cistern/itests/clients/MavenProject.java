package dev.cistern.itests.clients;

import dev.cistern.itests.harness.Workspace;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A project of a user's, with a Maven repository of its own into which the client is installed. */
final class MavenProject {
    private static final String VERSION = "0.1.0";

    private MavenProject() {}

    /** Compiles it, and returns its class path. All else comes from the build's own repository. */
    static String build(Path folder, String dependency) throws IOException {
        Path repository = folder.resolve("repository");
        install(Workspace.root().resolve("pom.xml"), "cistern-parent", ".pom", repository);
        install(Workspace.root().resolve("bundles/pom.xml"), "cistern-bundles", ".pom", repository);
        install(Workspace.root().resolve("bundles/client/pom.xml"), "cistern-client", ".pom", repository);
        install(Workspace.built("bundles/client", ".jar"), "cistern-client", ".jar", repository);
        Files.writeString(
                folder.resolve("settings.xml"),
                "<settings><mirrors><mirror><id>build</id><mirrorOf>*</mirrorOf><url>%s</url></mirror></mirrors></settings>"
                        .formatted(Path.of(System.getProperty("cistern.repository"))
                                .toUri()));
        Files.writeString(folder.resolve("pom.xml"), """
                <project>
                  <modelVersion>4.0.0</modelVersion>
                  <groupId>org.example</groupId><artifactId>billing</artifactId><version>1</version>
                  <properties><maven.compiler.release>17</maven.compiler.release></properties>
                  <dependencies>%s</dependencies>
                </project>""".formatted(dependency));
        ProcessBuilder maven = new ProcessBuilder(
                "mvn",
                "--batch-mode",
                "--settings",
                "settings.xml",
                "--global-settings",
                "settings.xml",
                "-Dmaven.repo.local=" + repository,
                "-Dmdep.outputFile=classpath.txt",
                plugin("compiler") + ":compile",
                plugin("dependency") + ":build-classpath");
        Workspace.run(maven.directory(folder.toFile()), "");
        return folder.resolve("target/classes")
                + File.pathSeparator
                + Files.readString(folder.resolve("classpath.txt"));
    }

    /** The version that the build has fetched. */
    private static String plugin(String name) throws IOException {
        String artifact = "maven-" + name + "-plugin";
        String poms = Files.readString(Workspace.root().resolve("pom.xml"));
        Matcher version =
                Pattern.compile(artifact + "</artifactId>\\s*<version>([^<]+)").matcher(poms);
        return "org.apache.maven.plugins:" + artifact + ":"
                + version.results().findFirst().orElseThrow().group(1);
    }

    private static void install(Path file, String artifact, String suffix, Path repository) throws IOException {
        Path folder = Files.createDirectories(repository.resolve("dev/cistern/" + artifact + "/" + VERSION));
        Files.copy(file, folder.resolve(artifact + "-" + VERSION + suffix));
    }
}
