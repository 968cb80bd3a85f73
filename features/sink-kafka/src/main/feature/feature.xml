<?xml version="1.0" encoding="UTF-8"?>
<features name="cistern-sink-kafka" xmlns="http://karaf.apache.org/xmlns/features/v1.6.0">
  <feature name="cistern-sink-kafka" version="${project.version}" description="Kafka, a topic per table, exactly once">
    <feature>cistern-api</feature>
    <feature>cistern-jackson</feature>
    <bundle>mvn:com.github.luben/zstd-jni/${zstd.version}</bundle>
    <bundle>mvn:at.yawk.lz4/lz4-java/${lz4.version}</bundle>
    <bundle>mvn:org.xerial.snappy/snappy-java/${snappy.version}</bundle>
    <bundle>mvn:dev.cistern/cistern-sink-kafka/${project.version}</bundle>
    <capability>cistern.sink;schemes="kafka"</capability>
  </feature>
</features>
