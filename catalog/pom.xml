<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>forager</groupId>
    <artifactId>forager-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>forager-catalog</artifactId>
  <description>Table definitions and run state.</description>

  <dependencies>
    <dependency>
      <groupId>forager</groupId>
      <artifactId>forager-core</artifactId>
    </dependency>
    <dependency>
      <groupId>forager</groupId>
      <artifactId>forager-hive-runtime</artifactId>
    </dependency>
    <dependency>
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
    </dependency>
    <dependency>
      <groupId>com.mysql</groupId>
      <artifactId>mysql-connector-j</artifactId>
    </dependency>
    <dependency>
      <groupId>com.zaxxer</groupId>
      <artifactId>HikariCP</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
    </dependency>
    <dependency>
      <groupId>forager</groupId>
      <artifactId>forager-testing</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kerby</groupId>
      <artifactId>kerb-simplekdc</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
