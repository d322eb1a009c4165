<?xml version="1.0"?>
<!-- A sample. With no such file, there is one queue, root.default. -->
<configuration>
  <!-- Without this, only memory is scheduled. -->
  <property>
    <name>yarn.scheduler.capacity.resource-calculator</name>
    <value>org.apache.hadoop.yarn.util.resource.DominantResourceCalculator</value>
  </property>

  <!-- Without this, no user gets more than the queue's capacity, even on an idle cluster. -->
  <property>
    <name>yarn.scheduler.capacity.user-limit-factor</name>
    <value>-1</value>
  </property>

  <property>
    <name>yarn.scheduler.capacity.root.queues</name>
    <value>default,production</value>
  </property>

  <!-- When both are busy, production gets twice as much. -->
  <property>
    <name>yarn.scheduler.capacity.root.default.capacity</name>
    <value>1w</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.production.capacity</name>
    <value>2w</value>
  </property>
</configuration>
