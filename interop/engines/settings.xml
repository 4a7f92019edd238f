<?xml version="1.0" encoding="UTF-8"?>
<settings>
  <!-- Old releases of Hive and Hadoop name other repositories, some of them long gone. Nothing is needed from them. -->
  <mirrors>
    <mirror><id>central-only</id><mirrorOf>*,!central</mirrorOf><url>file:unused</url></mirror>
  </mirrors>
</settings>
