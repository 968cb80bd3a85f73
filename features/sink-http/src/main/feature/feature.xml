<?xml version="1.0" encoding="UTF-8"?>
<features name="cistern-sink-http" xmlns="http://karaf.apache.org/xmlns/features/v1.6.0">
  <feature name="cistern-sink-http" version="${project.version}" description="A webhook, in signed batches, at least once">
    <feature>cistern-api</feature>
    <bundle>mvn:dev.cistern/cistern-sink-http/${project.version}</bundle>
    <capability>cistern.sink;schemes="https,http"</capability>
  </feature>
</features>
