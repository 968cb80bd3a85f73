package dev.cistern.itests.container;

import static org.ops4j.pax.exam.CoreOptions.options;
import static org.ops4j.pax.exam.CoreOptions.systemTimeout;
import static org.ops4j.pax.exam.CoreOptions.vmOption;
import static org.ops4j.pax.exam.karaf.options.KarafDistributionOption.configureConsole;
import static org.ops4j.pax.exam.karaf.options.KarafDistributionOption.editConfigurationFilePut;
import static org.ops4j.pax.exam.karaf.options.KarafDistributionOption.karafDistributionConfiguration;
import static org.ops4j.pax.exam.karaf.options.KarafDistributionOption.keepRuntimeFolder;
import static org.ops4j.pax.exam.karaf.options.KarafDistributionOption.logLevel;

import dev.cistern.itests.harness.Workspace;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.ops4j.pax.exam.Option;
import org.ops4j.pax.exam.OptionUtils;
import org.ops4j.pax.exam.karaf.options.LogLevelOption.LogLevel;

/**
 * Configures Pax Exam to run the built archive. Pax Exam starts the JVM itself, so the JVM options of {@code bin/karaf}
 * are repeated here.
 */
final class ExamOptions {
    private static final String KARAF = "4.4.10";

    private ExamOptions() {}

    static Option[] archive() {
        Option[] container = options(
                karafDistributionConfiguration(Workspace.archive().toUri().toString(), "Cistern", KARAF)
                        .unpackDirectory(Workspace.scratch("cistern-exam").toFile())
                        .useDeployFolder(false),
                keepRuntimeFolder(),
                systemTimeout(90_000),
                configureConsole().ignoreLocalConsole().ignoreRemoteShell(),
                logLevel(LogLevel.INFO),
                editConfigurationFilePut(
                        "etc/org.ops4j.pax.web.cfg",
                        "org.osgi.service.http.port",
                        String.valueOf(Workspace.freePort())),
                // Pax Exam's own bundles come from the build's repository.
                editConfigurationFilePut(
                        "etc/org.ops4j.pax.url.mvn.cfg",
                        "org.ops4j.pax.url.mvn.defaultRepositories",
                        "${karaf.home.uri}system@id=system.repository,"
                                + Path.of(System.getProperty("cistern.repository"))
                                        .toUri() + "@id=build"));
        Stream<String> java = Stream.of(
                "-Dfile.encoding=UTF-8",
                "--add-reads=java.xml=java.logging",
                "--add-exports=java.base/org.apache.karaf.specs.locator=java.xml,ALL-UNNAMED",
                "--patch-module=java.base=lib/endorsed/org.apache.karaf.specs.locator-" + KARAF + ".jar",
                "--patch-module=java.xml=lib/endorsed/org.apache.karaf.specs.java.xml-" + KARAF + ".jar",
                "--add-opens=java.base/java.security=ALL-UNNAMED",
                "--add-opens=java.base/java.net=ALL-UNNAMED",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "--add-exports=java.base/sun.net.www.protocol.file=ALL-UNNAMED",
                "--add-exports=java.base/sun.net.www.protocol.jar=ALL-UNNAMED");
        return OptionUtils.combine(
                container, java.map(option -> vmOption(option)).toArray(Option[]::new));
    }
}
