<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.hmsguard</groupId>
    <artifactId>hms-guard-sandbox</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>sandbox-child</artifactId>
  <description>The little that every child JVM needs. Has no dependencies, so it fits on any class path.</description>
</project>
