package heddle.driver;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocol;
import org.apache.hadoop.yarn.server.api.protocolrecords.AddToClusterNodeLabelsRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshQueuesRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.ReplaceLabelsOnNodeRequest;

/** Hadoop's stub for the admin protocol, as the account that runs this process. */
final class Admin {
  private final ResourceManagerAdministrationProtocol rm;

  Admin(Configuration conf) throws IOException {
    rm = ClientRMProxy.createRMProxy(conf, ResourceManagerAdministrationProtocol.class);
  }

  void refreshQueues() throws Exception {
    rm.refreshQueues(RefreshQueuesRequest.newInstance());
  }

  void addLabel(String name, boolean exclusive) throws Exception {
    var label = NodeLabel.newInstance(name, exclusive);
    rm.addToClusterNodeLabels(AddToClusterNodeLabelsRequest.newInstance(List.of(label)));
  }

  void setLabels(NodeId node, Set<String> labels) throws Exception {
    rm.replaceLabelsOnNode(ReplaceLabelsOnNodeRequest.newInstance(Map.of(node, labels)));
  }
}
