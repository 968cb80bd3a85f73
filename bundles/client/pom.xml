<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.cistern</groupId>
    <artifactId>cistern-bundles</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>cistern-client</artifactId>
  <description>Consumes a store over HTTP; a plain jar and a bundle</description>

  <dependencies>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
    </dependency>
  </dependencies>
</project>
