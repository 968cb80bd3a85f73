<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.cistern</groupId>
    <artifactId>cistern-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>cistern-itests</artifactId>
  <packaging>pom</packaging>
  <description>Tests of the built archive against real servers, and the benchmark</description>

  <modules>
    <module>suite</module>
    <module>debezium-peer</module>
  </modules>
</project>
