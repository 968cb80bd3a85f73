<?xml version="1.0" encoding="UTF-8"?>
<features name="cistern-reader-oracle" xmlns="http://karaf.apache.org/xmlns/features/v1.6.0">
  <feature name="cistern-reader-oracle" version="${project.version}" description="Oracle, through LogMiner; not run against a live server">
    <feature>cistern-support</feature>
    <!-- The driver's licence allows only unmodified copies, so it is a plain file and not a bundle. -->
    <configfile finalname="drivers/oracle/ojdbc11.jar">mvn:com.oracle.database.jdbc/ojdbc11/${ojdbc.version}</configfile>
    <bundle>mvn:dev.cistern/cistern-reader-oracle/${project.version}</bundle>
    <capability>cistern.reader;schemes="oracle"</capability>
  </feature>
</features>
