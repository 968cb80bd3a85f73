<?xml version="1.0" encoding="UTF-8"?>
<features name="cistern-reader-mysql" xmlns="http://karaf.apache.org/xmlns/features/v1.6.0">
  <feature name="cistern-reader-mysql" version="${project.version}" description="MySQL and MariaDB, from their row-format binlog or its files">
    <feature>cistern-support</feature>
    <feature>cistern-jackson</feature>
    <bundle>mvn:org.mariadb.jdbc/mariadb-java-client/${mariadb.version}</bundle>
    <bundle>mvn:com.github.luben/zstd-jni/${zstd.version}</bundle>
    <bundle>mvn:dev.cistern/cistern-mysql-common/${project.version}</bundle>
    <bundle>mvn:dev.cistern/cistern-binlog/${project.version}</bundle>
    <bundle>mvn:dev.cistern/cistern-reader-mysql/${project.version}</bundle>
    <capability>cistern.reader;schemes="binlog,mariadb,mysql,oceanbase-binlog"</capability>
  </feature>
</features>
