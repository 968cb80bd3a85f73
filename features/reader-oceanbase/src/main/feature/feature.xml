<?xml version="1.0" encoding="UTF-8"?>
<features name="cistern-reader-oceanbase" xmlns="http://karaf.apache.org/xmlns/features/v1.6.0">
  <feature name="cistern-reader-oceanbase" version="${project.version}" description="OceanBase, from its log proxy; not run against a live server">
    <feature>cistern-support</feature>
    <feature>cistern-jackson</feature>
    <bundle>mvn:at.yawk.lz4/lz4-java/${lz4.version}</bundle>
    <bundle>mvn:com.google.protobuf/protobuf-javalite/${protobuf.version}</bundle>
    <bundle>mvn:org.mariadb.jdbc/mariadb-java-client/${mariadb.version}</bundle>
    <bundle>mvn:dev.cistern/cistern-mysql-common/${project.version}</bundle>
    <configfile finalname="drivers/oceanbase/oceanbase-client.jar">mvn:com.oceanbase/oceanbase-client/${oceanbase-client.version}</configfile>
    <bundle>mvn:dev.cistern/cistern-reader-oceanbase/${project.version}</bundle>
    <capability>cistern.reader;schemes="oceanbase"</capability>
  </feature>
</features>
