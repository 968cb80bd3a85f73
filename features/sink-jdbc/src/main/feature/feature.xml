<?xml version="1.0" encoding="UTF-8"?>
<features name="cistern-sink-jdbc" xmlns="http://karaf.apache.org/xmlns/features/v1.6.0">
  <feature name="cistern-sink-jdbc" version="${project.version}" description="A live copy in PostgreSQL or MySQL, exactly once">
    <feature>cistern-api</feature>
    <feature>cistern-jackson</feature>
    <bundle>mvn:org.postgresql/postgresql/${postgresql.version}</bundle>
    <bundle>mvn:org.mariadb.jdbc/mariadb-java-client/${mariadb.version}</bundle>
    <bundle>mvn:dev.cistern/cistern-mysql-common/${project.version}</bundle>
    <bundle>mvn:dev.cistern/cistern-sink-jdbc/${project.version}</bundle>
    <capability>cistern.sink;schemes="jdbc,mariadb,mysql,postgres,postgresql"</capability>
  </feature>
</features>
