<?xml version="1.0"?>
<!--
  Settings for one machine. Daemons and clients can share this folder:

    heddle resourcemanager &
    heddle nodemanager &

  with HADOOP_CONF_DIR set to it.
-->
<configuration>
  <!-- Clients use ports 8030 to 8033 on this host. Another address opens the daemons to the
       network, and then each machine needs the same secrets/heddle.pem. -->
  <property>
    <name>yarn.resourcemanager.hostname</name>
    <value>127.0.0.1</value>
  </property>

  <!-- What the node offers. Unset, it comes from the machine. Heddle also takes a unit here, as in
       8g, but Hadoop does not.
  <property>
    <name>yarn.nodemanager.resource.memory-mb</name>
    <value>8192</value>
  </property>
  <property>
    <name>yarn.nodemanager.resource.cpu-vcores</name>
    <value>8</value>
  </property>
  -->

  <!-- Smaller containers are raised to the minimum. Those above the maximum are refused. -->
  <property>
    <name>yarn.scheduler.minimum-allocation-mb</name>
    <value>1024</value>
  </property>
  <property>
    <name>yarn.scheduler.maximum-allocation-mb</name>
    <value>8192</value>
  </property>

  <!-- MapReduce needs this. Spark does not. -->
  <property>
    <name>yarn.nodemanager.aux-services</name>
    <value>mapreduce_shuffle</value>
  </property>

  <!-- Other local accounts whose jobs may run as the NodeManager's user, if that is not root.
  <property>
    <name>heddle.security.allowed-users</name>
    <value>alice,bob</value>
  </property>
  -->

  <!-- Machines with no daemon from which jobs may be submitted, under any name.
  <property>
    <name>heddle.security.allowed-hosts</name>
    <value>gateway,10.1.0.0/16</value>
  </property>
  -->

  <!-- Keeps containers' working folders for ten minutes, to see what a failed launch did.
  <property>
    <name>yarn.nodemanager.delete.debug-delay-sec</name>
    <value>600</value>
  </property>
  -->
</configuration>
