<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.hmsguard</groupId>
    <artifactId>hms-guard-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>hms-guard-benchmarks</artifactId>
  <description>Side-by-side measurements</description>

  <dependencies>
    <dependency>
      <groupId>io.hmsguard</groupId>
      <artifactId>sandbox-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>${picocli.version}</version>
    </dependency>
    <dependency>
      <groupId>io.hmsguard</groupId>
      <artifactId>hms-guard</artifactId>
      <version>${project.version}</version>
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
