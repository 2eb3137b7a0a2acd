<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.hmsguard</groupId>
    <artifactId>hms-guard-sandbox</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>sandbox-kdc</artifactId>
  <description>A real Kerberos KDC</description>

  <dependencies>
    <dependency>
      <groupId>io.hmsguard</groupId>
      <artifactId>sandbox-child</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-minikdc</artifactId>
      <version>${hadoop.client.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
