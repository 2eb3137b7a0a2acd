<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.hmsguard</groupId>
    <artifactId>hms-guard-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>hms-guard-proxy</artifactId>
  <packaging>pom</packaging>
  <description>The guard. Each module can use only those before it.</description>

  <modules>
    <module>protocol</module>
    <module>relay</module>
    <module>guard</module>
  </modules>
</project>
