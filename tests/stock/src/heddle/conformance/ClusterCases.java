package heddle.conformance;

import java.util.EnumSet;
import java.util.List;
import java.util.function.Function;
import org.apache.hadoop.yarn.api.protocolrecords.GetAllResourceProfilesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetAllResourceTypeInfoRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterMetricsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterNodeLabelsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterNodesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetDelegationTokenRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetQueueInfoRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetQueueUserAclsInfoRequest;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.QueueInfo;

/** What the client protocol says about an idle cluster. */
final class ClusterCases extends Cases {
  ClusterCases(Suite suite) {
    super(suite, "cluster");
  }

  @Override
  void run() throws Exception {
    var rm = client.rm();
    var first = rm.getNewApplication(GetNewApplicationRequest.newInstance());
    var second = rm.getNewApplication(GetNewApplicationRequest.newInstance());
    observe("maximum", () -> size(first.getMaximumResourceCapability()));
    observe("id_step", () -> second.getApplicationId().getId() - first.getApplicationId().getId());
    observe("metrics", this::metrics);
    observe("resource_types", this::resourceTypes);
    observe(
        "labels",
        () ->
            rm.getClusterNodeLabels(GetClusterNodeLabelsRequest.newInstance()).getNodeLabelList());
    attempt(
        "resource_profiles",
        () -> rm.getResourceProfiles(GetAllResourceProfilesRequest.newInstance()));
    attempt(
        "delegation_token",
        () -> rm.getDelegationToken(GetDelegationTokenRequest.newInstance("renewer")));
    nodes();
    queues();
  }

  private String metrics() throws Exception {
    var metrics =
        client.rm().getClusterMetrics(GetClusterMetricsRequest.newInstance()).getClusterMetrics();
    return words(
        metrics.getNumNodeManagers(),
        metrics.getNumActiveNodeManagers(),
        metrics.getNumLostNodeManagers(),
        metrics.getNumUnhealthyNodeManagers());
  }

  private List<String> resourceTypes() throws Exception {
    var response = client.rm().getResourceTypeInfo(GetAllResourceTypeInfoRequest.newInstance());
    return response.getResourceTypeInfo().stream()
        .map(type -> type.getName() + ":" + type.getDefaultUnit())
        .sorted()
        .toList();
  }

  private void nodes() {
    observe("nodes.id", () -> eachNode(node -> words(node.getNodeId(), node.getHttpAddress())));
    observe("nodes.state", () -> eachNode(node -> words(node.getNodeState(), node.getRackName())));
    observe("nodes.capability", () -> eachNode(node -> size(node.getCapability())));
    observe("nodes.used", () -> eachNode(n -> words(size(n.getUsed()), n.getNumContainers())));
    observe("nodes.running", () -> countNodes(NodeState.RUNNING));
    observe("nodes.lost", () -> countNodes(NodeState.LOST));
  }

  private List<String> eachNode(Function<NodeReport, String> describe) throws Exception {
    return client.nodes().stream().map(describe).toList();
  }

  private int countNodes(NodeState state) throws Exception {
    var request = GetClusterNodesRequest.newInstance(EnumSet.of(state));
    return client.rm().getClusterNodes(request).getNodeReports().size();
  }

  private void queues() throws Exception {
    // The default queue may not exist until it is used.
    client.startMaster().close();
    observe("queue.root", () -> describe(queue("root")));
    observe("queue.short_name", () -> describe(queue("default")));
    observe("queue.full_name", () -> describe(queue("root.default")));
    observe("queue.unknown", () -> queue("missing"));
    observe(
        "queue.children",
        () -> queue("root").getChildQueues().stream().map(QueueInfo::getQueueName).toList());
    observe("queue.acls", this::acls);
  }

  private QueueInfo queue(String name) throws Exception {
    var request = GetQueueInfoRequest.newInstance(name, true, true, true);
    return client.rm().getQueueInfo(request).getQueueInfo();
  }

  private static String describe(QueueInfo queue) {
    return words(
        queue.getQueueName(),
        queue.getQueueState(),
        queue.getSchedulerType(),
        queue.getWeight(),
        queue.getApplications().size());
  }

  private List<String> acls() throws Exception {
    var response = client.rm().getQueueUserAcls(GetQueueUserAclsInfoRequest.newInstance());
    return response.getUserAclsInfoList().stream()
        .map(info -> words(info.getQueueName(), info.getUserAcls().stream().sorted().toList()))
        .sorted()
        .toList();
  }
}
