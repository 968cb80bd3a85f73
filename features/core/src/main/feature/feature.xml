<?xml version="1.0" encoding="UTF-8"?>
<features name="cistern" xmlns="http://karaf.apache.org/xmlns/features/v1.6.0">
  <feature name="cistern" version="${project.version}" description="Cistern without any reader">
    <feature>cistern-filter</feature>
    <feature>cistern-transactions</feature>
    <feature>cistern-storage-mvstore</feature>
    <feature>cistern-rows</feature>
    <feature>cistern-formats</feature>
    <feature>cistern-runtime</feature>
    <feature>cistern-http</feature>
    <feature>cistern-shell</feature>
  </feature>

  <feature name="cistern-api" version="${project.version}" description="The change model and the service interfaces">
    <feature>scr</feature>
    <bundle>mvn:dev.cistern/cistern-api/${project.version}</bundle>
    <bundle>mvn:dev.cistern/cistern-common/${project.version}</bundle>
  </feature>

  <feature name="cistern-jackson" version="${project.version}" description="The JSON library" hidden="true">
    <bundle>mvn:com.fasterxml.jackson.core/jackson-annotations/${jackson.annotations.version}</bundle>
    <bundle>mvn:com.fasterxml.jackson.core/jackson-core/${jackson.version}</bundle>
    <bundle>mvn:com.fasterxml.jackson.core/jackson-databind/${jackson.version}</bundle>
  </feature>

  <feature name="cistern-support" version="${project.version}" description="The library that readers share" hidden="true">
    <feature>cistern-api</feature>
    <bundle>mvn:dev.cistern/cistern-support/${project.version}</bundle>
  </feature>

  <feature name="cistern-filter" version="${project.version}" description="The include and exclude filters for tables and columns">
    <feature>cistern-api</feature>
    <bundle>mvn:dev.cistern/cistern-filter/${project.version}</bundle>
  </feature>

  <feature name="cistern-transactions" version="${project.version}" description="The transaction manager">
    <feature>cistern-api</feature>
    <bundle>mvn:dev.cistern/cistern-transactions/${project.version}</bundle>
  </feature>

  <feature name="cistern-storage-mvstore" version="${project.version}" description="The durable log">
    <feature>cistern-api</feature>
    <bundle>mvn:com.github.luben/zstd-jni/${zstd.version}</bundle>
    <bundle>mvn:dev.cistern/cistern-storage-mvstore/${project.version}</bundle>
  </feature>

  <feature name="cistern-rows" version="${project.version}" description="The current rows of kept tables">
    <feature>cistern-api</feature>
    <bundle>mvn:dev.cistern/cistern-rows/${project.version}</bundle>
  </feature>

  <feature name="cistern-formats" version="${project.version}" description="Renders records as JSON">
    <feature>cistern-api</feature>
    <feature>cistern-jackson</feature>
    <bundle>mvn:dev.cistern/cistern-formats/${project.version}</bundle>
  </feature>

  <!-- The runtime starts after the services that it uses, so that no store waits at boot and /health implies readiness. -->
  <feature name="cistern-runtime" version="${project.version}" description="Creates and supervises stores and sinks">
    <feature>cistern-api</feature>
    <feature>cistern-jackson</feature>
    <feature>feature</feature>
    <feature>kar</feature>
    <bundle start-level="84">mvn:dev.cistern/cistern-karaf/${project.version}</bundle>
    <bundle start-level="85">mvn:dev.cistern/cistern-runtime/${project.version}</bundle>
  </feature>

  <!-- The cluster starts before the runtime and stops after it, so that the stores can be handed over. -->
  <feature name="cistern-cluster" version="${project.version}" description="Replicates stores among several machines, with Apache Ratis">
    <feature>cistern-api</feature>
    <feature>cistern-jackson</feature>
    <bundle dependency="true">mvn:org.bouncycastle/bcprov-jdk18on/${bouncycastle.version}</bundle>
    <bundle dependency="true">mvn:org.bouncycastle/bcutil-jdk18on/${bouncycastle.version}</bundle>
    <bundle dependency="true">mvn:org.bouncycastle/bcpkix-jdk18on/${bouncycastle.version}</bundle>
    <bundle start-level="83">mvn:dev.cistern/cistern-cluster/${project.version}</bundle>
  </feature>

  <!-- The login bundle starts before the SSH server, so that the realm exists at the first login. -->
  <feature name="cistern-login" version="${project.version}" description="Throttles failed logins, and checks hashed passwords">
    <feature>jaas</feature>
    <bundle start-level="29">mvn:dev.cistern/cistern-login/${project.version}</bundle>
  </feature>

  <feature name="cistern-http" version="${project.version}" description="The HTTP API">
    <feature>cistern-runtime</feature>
    <feature>cistern-jackson</feature>
    <feature>cistern-login</feature>
    <feature>pax-web-http-jetty</feature>
    <bundle start-level="87">mvn:dev.cistern/cistern-http/${project.version}</bundle>
  </feature>

  <feature name="cistern-shell" version="${project.version}" description="The cdc:* commands">
    <!-- Without this, any user of the shell could run every command. -->
    <config name="org.apache.karaf.command.acl.cdc">
      cluster = admin,viewer
      consumers = admin,viewer
      list = admin,viewer
      readers = admin,viewer
      sinks = admin,viewer
      status = admin,viewer
      tables = admin,viewer
      transactions = admin,viewer
      * = admin
    </config>
    <feature>cistern-runtime</feature>
    <feature>cistern-jackson</feature>
    <feature>shell</feature>
    <bundle start-level="86">mvn:dev.cistern/cistern-shell/${project.version}</bundle>
  </feature>

  <feature name="cistern-webconsole" version="${project.version}" description="Cistern's page in the web console">
    <feature>cistern-http</feature>
    <feature>webconsole</feature>
    <bundle start-level="87">mvn:dev.cistern/cistern-webconsole/${project.version}</bundle>
  </feature>

  <feature name="cistern-inspector" version="${project.version}" description="The binlog:* commands">
    <!-- These commands can read any file that Cistern can, so they are for administrators only. -->
    <config name="org.apache.karaf.command.acl.binlog">
      * = admin
    </config>
    <feature>cistern-filter</feature>
    <feature>cistern-jackson</feature>
    <feature>shell</feature>
    <bundle>mvn:info.picocli/picocli/${picocli.version}</bundle>
    <bundle>mvn:org.mariadb.jdbc/mariadb-java-client/${mariadb.version}</bundle>
    <bundle>mvn:com.github.luben/zstd-jni/${zstd.version}</bundle>
    <bundle>mvn:dev.cistern/cistern-mysql-common/${project.version}</bundle>
    <bundle>mvn:dev.cistern/cistern-binlog/${project.version}</bundle>
    <bundle>mvn:dev.cistern/cistern-inspector/${project.version}</bundle>
  </feature>

  <feature name="cistern-client" version="${project.version}" description="The Java client, for bundles that consume a store">
    <feature>cistern-jackson</feature>
    <bundle>mvn:dev.cistern/cistern-client/${project.version}</bundle>
  </feature>
</features>
