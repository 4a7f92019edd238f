<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>linux-aarch64</id>
  <files>
    <file>
      <source>${project.build.directory}/duckdb/libduckdb_java.so_linux_arm64</source>
      <outputDirectory>lib</outputDirectory>
    </file>
    <file>
      <source>${project.build.directory}/sqlite/org/sqlite/native/Linux/aarch64/libsqlitejdbc.so</source>
      <outputDirectory>lib</outputDirectory>
    </file>
  </files>
  <componentDescriptors>
    <componentDescriptor>assembly.xml</componentDescriptor>
  </componentDescriptors>
</assembly>
