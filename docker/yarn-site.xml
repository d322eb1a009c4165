<?xml version="1.0"?>
<!-- For the cluster in compose.yaml, which gives out these addresses. -->
<configuration>
  <property name="yarn.resourcemanager.ha.enabled" value="true"/>
  <property name="yarn.resourcemanager.ha.rm-ids" value="rm1,rm2"/>
  <property name="yarn.resourcemanager.hostname.rm1" value="172.30.88.11"/>
  <property name="yarn.resourcemanager.hostname.rm2" value="172.30.88.12"/>
  <property name="yarn.resourcemanager.bind-host" value="0.0.0.0"/>
  <property name="hadoop.zk.address" value="172.30.88.10:2181"/>
  <property name="hadoop.zk.auth" value="@/etc/heddle/secrets/zookeeper-auth"/>

  <!-- Calls from the Docker host, through a published port too, come from the gateway. -->
  <property name="heddle.security.allowed-hosts" value="172.30.88.1"/>

  <!-- The image has no other account for users. -->
  <property name="yarn.nodemanager.linux-container-executor.nonsecure-mode.local-user" value="jobs"/>

  <!-- Or each node would offer most of the one machine. -->
  <property name="yarn.nodemanager.resource.memory-mb" value="4096"/>
  <property name="yarn.nodemanager.resource.cpu-vcores" value="4"/>

  <property name="yarn.nodemanager.aux-services" value="mapreduce_shuffle"/>
</configuration>
