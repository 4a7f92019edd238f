<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>forager</groupId>
    <artifactId>forager-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>forager-pipelines</artifactId>
  <description>The Camel routes that join sources to the writer.</description>

  <properties>
    <camel.version>4.22.3</camel.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>forager</groupId>
      <artifactId>forager-config</artifactId>
    </dependency>
    <dependency>
      <groupId>forager</groupId>
      <artifactId>forager-connectors</artifactId>
    </dependency>
    <dependency>
      <groupId>forager</groupId>
      <artifactId>forager-warehouse-writer</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.camel</groupId>
      <artifactId>camel-core-engine</artifactId>
      <version>${camel.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.camel</groupId>
      <artifactId>camel-core-languages</artifactId>
      <version>${camel.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.camel</groupId>
      <artifactId>camel-direct</artifactId>
      <version>${camel.version}</version>
    </dependency>
    <dependency>
      <groupId>forager</groupId>
      <artifactId>forager-testing</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-client-minicluster</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
