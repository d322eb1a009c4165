<?xml version="1.0"?>
<!-- A sample, for MapReduce's clients. -->
<configuration>
  <!-- Without this, a job runs inside its client. -->
  <property>
    <name>mapreduce.framework.name</name>
    <value>yarn</value>
  </property>

  <!-- The default is a folder in /tmp that all users share. -->
  <property>
    <name>yarn.app.mapreduce.am.staging-dir</name>
    <value>${user.home}/.local/state/heddle/staging</value>
  </property>
</configuration>
