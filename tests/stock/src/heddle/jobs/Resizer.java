package heddle.jobs;

import heddle.client.Await;
import heddle.client.Client;
import heddle.client.Requests;
import java.util.List;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.NMClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.util.ConverterUtils;

/**
 * An unmanaged AM on Hadoop's own libraries. It starts a 1 GB container, gives it each size in its
 * arguments in turn, and prints a line for each.
 */
public final class Resizer {
  private final YarnConfiguration conf = new YarnConfiguration();
  private final Client client = new Client(conf, Await.RESPONSE);
  private final AMRMClient<ContainerRequest> rm = AMRMClient.createAMRMClient();
  private final NMClient nodes = NMClient.createNMClient();
  private Container container;

  private Resizer() throws Exception {}

  public static void main(String[] args) throws Exception {
    var resizer = new Resizer();
    resizer.start();
    for (String megabytes : args) {
      System.out.println(resizer.resize(Integer.parseInt(megabytes)));
    }
  }

  private void start() throws Exception {
    var token = client.awaitMasterToken(client.submit(client.unmanaged()));
    UserGroupInformation.getCurrentUser()
        .addToken(ConverterUtils.convertFromYarn(token, ClientRMProxy.getAMRMTokenService(conf)));
    for (var service : List.of(rm, nodes)) {
      service.init(conf);
      service.start();
    }
    rm.registerApplicationMaster("localhost", -1, "");
    var request = new ContainerRequest(Requests.SMALL, null, null, Priority.newInstance(1));
    rm.addContainerRequest(request);
    container =
        Await.RESPONSE
            .value("a grant", () -> rm.allocate(0).getAllocatedContainers(), all -> !all.isEmpty())
            .get(0);
    rm.removeContainerRequest(request);
    nodes.startContainer(container, Requests.launch("exec sleep infinity"));
    Await.RESPONSE.until(
        "the RM to see it run",
        () -> client.nodes().stream().anyMatch(node -> node.getNumContainers() > 0));
    Await.RESPONSE.until("the launch", () -> status().getState() == ContainerState.RUNNING);
  }

  private String resize(int megabytes) throws Exception {
    var type =
        megabytes > container.getResource().getMemorySize()
            ? ContainerUpdateType.INCREASE_RESOURCE
            : ContainerUpdateType.DECREASE_RESOURCE;
    rm.requestContainerUpdate(
        container,
        UpdateContainerRequest.newInstance(
            container.getVersion(), container.getId(), type, Requests.memory(megabytes), null));
    var response =
        Await.RESPONSE.value(
            "the RM's answer",
            () -> rm.allocate(0),
            each -> !each.getUpdatedContainers().isEmpty() || !each.getUpdateErrors().isEmpty());
    if (!response.getUpdateErrors().isEmpty()) {
      return response.getUpdateErrors().get(0).getReason();
    }
    var update = response.getUpdatedContainers().get(0);
    container = update.getContainer();
    if (type == ContainerUpdateType.INCREASE_RESOURCE) {
      // The RM itself tells the node of a decrease.
      nodes.updateContainerResource(container);
    }
    var size = container.getResource();
    Await.RESPONSE.until("the node to agree", () -> status().getCapability().equals(size));
    long used = client.nodes().stream().mapToLong(node -> node.getUsed().getMemorySize()).sum();
    return "%s version=%d size=%d used=%d %s"
        .formatted(
            update.getUpdateType(),
            container.getVersion(),
            size.getMemorySize(),
            used,
            status().getState());
  }

  private ContainerStatus status() throws Exception {
    return nodes.getContainerStatus(container.getId(), container.getNodeId());
  }
}
