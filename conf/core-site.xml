<?xml version="1.0"?>
<!-- A sample. Each setting that is commented out shows its default. -->
<configuration>
  <!-- Holds the NodeManager's caches, working folders and logs, and the ResourceManager's store.
       For root, the default is /var/lib/heddle.
  <property>
    <name>hadoop.tmp.dir</name>
    <value>${user.home}/.local/state/heddle</value>
  </property>
  -->
</configuration>
