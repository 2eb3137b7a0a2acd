<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.hmsguard</groupId>
    <artifactId>hms-guard-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>hms-guard-sandbox</artifactId>
  <packaging>pom</packaging>
  <description>Real metastores and engines for the demo, the tests and the benchmarks. Never shipped.</description>

  <modules>
    <module>child</module>
    <module>core</module>
    <module>flume</module>
    <module>hdfs</module>
    <module>kdc</module>
    <module>metastore4</module>
    <module>demo</module>
  </modules>

  <dependencyManagement>
    <dependencies>
      <!-- Hive asks for these by range, which makes Maven query every repository that its POMs name. -->
      <dependency>
        <groupId>io.grpc</groupId>
        <artifactId>grpc-api</artifactId>
        <version>1.51.0</version>
      </dependency>
      <dependency>
        <groupId>io.grpc</groupId>
        <artifactId>grpc-core</artifactId>
        <version>1.51.0</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <profiles>
    <profile>
      <id>engines</id>
      <modules>
        <module>metastore2</module>
        <module>metastore3</module>
        <module>hive4</module>
        <module>iceberg</module>
        <module>kafka</module>
        <module>spark3</module>
        <module>spark4</module>
        <module>trino</module>
      </modules>
    </profile>
  </profiles>
</project>
