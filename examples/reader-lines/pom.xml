<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.cistern</groupId>
    <artifactId>cistern-bundles</artifactId>
    <version>0.1.0</version>
    <relativePath>../../bundles</relativePath>
  </parent>

  <artifactId>example-reader-lines</artifactId>
  <description>An example of a third-party reader; it is not part of the distribution</description>

  <dependencies>
    <dependency>
      <groupId>dev.cistern</groupId>
      <artifactId>cistern-api</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
