<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>linux-x86_64</id>
  <files>
    <file>
      <source>${project.build.directory}/duckdb/libduckdb_java.so_linux_amd64</source>
      <outputDirectory>lib</outputDirectory>
    </file>
    <file>
      <source>${project.build.directory}/sqlite/org/sqlite/native/Linux/x86_64/libsqlitejdbc.so</source>
      <outputDirectory>lib</outputDirectory>
    </file>
  </files>
  <componentDescriptors>
    <componentDescriptor>assembly.xml</componentDescriptor>
  </componentDescriptors>
</assembly>
