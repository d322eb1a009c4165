<?xml version="1.0"?>
<!-- A sample. A job that names no queue goes to root.default, which always exists. -->
<allocations>
  <!-- When both are busy, this gets twice the memory of root.default. -->
  <queue name="production">
    <weight>2</weight>
  </queue>

  <!-- This never gets more than its maximum, even on an idle cluster. -->
  <queue name="experiments">
    <maxResources>4096 mb, 4 vcores</maxResources>
  </queue>
</allocations>
