<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>forager</groupId>
    <artifactId>forager-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>forager-cli</artifactId>
  <description>The forager command and its distribution.</description>

  <dependencies>
    <dependency>
      <groupId>forager</groupId>
      <artifactId>forager-pipelines</artifactId>
    </dependency>
    <dependency>
      <groupId>forager</groupId>
      <artifactId>forager-testing</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <id>checks</id>
      <build>
        <plugins>
          <!-- The whole class path comes together here. With two copies of a class, jar order would pick one. -->
          <plugin>
            <artifactId>maven-enforcer-plugin</artifactId>
            <version>3.7.0</version>
            <dependencies>
              <dependency>
                <groupId>org.codehaus.mojo</groupId>
                <artifactId>extra-enforcer-rules</artifactId>
                <version>1.12.1</version>
              </dependency>
            </dependencies>
            <executions>
              <execution>
                <id>one-copy-of-each-class</id>
                <phase>process-classes</phase>
                <goals>
                  <goal>enforce</goal>
                </goals>
                <configuration>
                  <rules>
                    <banDuplicateClasses>
                      <findAllDuplicates>true</findAllDuplicates>
                      <scopes>
                        <scope>compile</scope>
                        <scope>runtime</scope>
                      </scopes>
                    </banDuplicateClasses>
                  </rules>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
