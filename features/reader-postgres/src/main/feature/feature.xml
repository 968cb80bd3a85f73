<?xml version="1.0" encoding="UTF-8"?>
<features name="cistern-reader-postgres" xmlns="http://karaf.apache.org/xmlns/features/v1.6.0">
  <feature name="cistern-reader-postgres" version="${project.version}" description="PostgreSQL, by logical replication">
    <feature>cistern-support</feature>
    <bundle>mvn:org.postgresql/postgresql/${postgresql.version}</bundle>
    <bundle>mvn:dev.cistern/cistern-reader-postgres/${project.version}</bundle>
    <capability>cistern.reader;schemes="postgres,postgresql"</capability>
  </feature>
</features>
