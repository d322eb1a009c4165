package heddle.client;

import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ContainerManagementProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerStatusesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainersResponse;
import org.apache.hadoop.yarn.api.protocolrecords.StopContainersRequest;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.SerializedException;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.client.NMProxy;
import org.apache.hadoop.yarn.ipc.YarnRPC;
import org.apache.hadoop.yarn.util.ConverterUtils;

/** Hadoop's stub for one NodeManager. A failure listed in a reply is thrown, as NMClient does. */
public final class Node implements AutoCloseable {
  private final ContainerManagementProtocol nm;

  /** With a null {@code token}, the caller presents none. */
  Node(Configuration conf, NodeId id, Token token) {
    var address = NetUtils.createSocketAddrForHost(id.getHost(), id.getPort());
    var caller = UserGroupInformation.createRemoteUser("master");
    if (token != null) {
      caller.addToken(ConverterUtils.convertFromYarn(token, address));
    }
    nm =
        NMProxy.createNMProxy(
            conf, ContainerManagementProtocol.class, caller, YarnRPC.create(conf), address);
  }

  public ContainerManagementProtocol nm() {
    return nm;
  }

  public StartContainersResponse start(Token token, ContainerLaunchContext launch)
      throws Exception {
    var request = StartContainerRequest.newInstance(launch, token);
    var response = nm.startContainers(StartContainersRequest.newInstance(List.of(request)));
    throwAny(response.getFailedRequests());
    return response;
  }

  public void stop(ContainerId id) throws Exception {
    throwAny(nm.stopContainers(StopContainersRequest.newInstance(List.of(id))).getFailedRequests());
  }

  public ContainerStatus status(ContainerId id) throws Exception {
    var response = nm.getContainerStatuses(GetContainerStatusesRequest.newInstance(List.of(id)));
    throwAny(response.getFailedRequests());
    return response.getContainerStatuses().get(0);
  }

  @Override
  public void close() {
    RPC.stopProxy(nm);
  }

  private static void throwAny(Map<ContainerId, SerializedException> failures) throws Exception {
    for (SerializedException failure : failures.values()) {
      throw (Exception) failure.deSerialize();
    }
  }
}
