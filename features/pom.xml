<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.cistern</groupId>
    <artifactId>cistern-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>cistern-features-parent</artifactId>
  <packaging>pom</packaging>
  <description>Karaf features, each resolved at build time</description>

  <modules>
    <module>core</module>
    <module>reader-mysql</module>
    <module>reader-postgres</module>
    <module>reader-oracle</module>
    <module>reader-db2</module>
    <module>reader-oceanbase</module>
    <module>sink-kafka</module>
    <module>sink-jdbc</module>
    <module>sink-http</module>
  </modules>

  <dependencies>
    <dependency>
      <groupId>org.apache.karaf.features</groupId>
      <artifactId>framework</artifactId>
      <version>${karaf.version}</version>
      <type>kar</type>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <groupId>org.apache.karaf.tooling</groupId>
          <artifactId>karaf-maven-plugin</artifactId>
          <extensions>true</extensions>
          <configuration>
            <!-- The descriptors are written by hand; generating only fills in versions. -->
            <enableGeneration>false</enableGeneration>
          </configuration>
          <executions>
            <execution>
              <id>default-verify</id>
              <configuration>
                <descriptors>
                  <descriptor>mvn:org.apache.karaf.features/framework/${karaf.version}/xml/features</descriptor>
                  <descriptor>mvn:org.apache.karaf.features/standard/${karaf.version}/xml/features</descriptor>
                  <descriptor>file:${project.basedir}/../core/target/feature/feature.xml</descriptor>
                  <descriptor>file:${project.build.directory}/feature/feature.xml</descriptor>
                </descriptors>
                <distribution>org.apache.karaf.features:framework</distribution>
                <javase>17</javase>
                <framework>
                  <feature>framework</feature>
                </framework>
                <features>
                  <feature>cistern*</feature>
                </features>
              </configuration>
            </execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
