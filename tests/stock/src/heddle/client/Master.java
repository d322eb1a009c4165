package heddle.client;

import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.NMToken;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.util.ConverterUtils;

/** One attempt's AM, on Hadoop's stub for the AM protocol. Closing it kills the application. */
public final class Master implements AutoCloseable {
  private final Configuration conf;
  private final Await await;
  private final Client client;
  private final ApplicationId application;
  private final ApplicationMasterProtocol rm;

  private final List<Container> granted = new ArrayList<>();
  private final List<ContainerStatus> completed = new ArrayList<>();
  private final Map<NodeId, Token> nodeTokens = new HashMap<>();
  private final Map<NodeId, Node> nodes = new HashMap<>();
  private int responseId;
  private long lastAskId;

  /** With a null {@code token}, the caller presents none. */
  Master(Configuration conf, Await await, Client client, ApplicationId application, Token token)
      throws Exception {
    this.conf = conf;
    this.await = await;
    this.client = client;
    this.application = application;

    var caller = UserGroupInformation.createRemoteUser(application.toString());
    if (token != null) {
      caller.addToken(
          ConverterUtils.convertFromYarn(token, ClientRMProxy.getAMRMTokenService(conf)));
    }
    PrivilegedExceptionAction<ApplicationMasterProtocol> connect =
        () -> ClientRMProxy.createRMProxy(conf, ApplicationMasterProtocol.class);
    this.rm = caller.doAs(connect);
  }

  public ApplicationMasterProtocol rm() {
    return rm;
  }

  public ApplicationId application() {
    return application;
  }

  /** The id that the next allocate call must carry. */
  public int responseId() {
    return responseId;
  }

  /** Every container granted so far. */
  public List<Container> granted() {
    return granted;
  }

  /** Every completion reported so far. */
  public List<ContainerStatus> completed() {
    return completed;
  }

  public RegisterApplicationMasterResponse register() throws Exception {
    var request = RegisterApplicationMasterRequest.newInstance("localhost", 1234, "localhost:5678");
    var response = rm.registerApplicationMaster(request);
    responseId = 0;
    remember(response.getNMTokensFromPreviousAttempts());
    return response;
  }

  /** Fills in the request's response id, and remembers what the reply brings. */
  public AllocateResponse allocate(AllocateRequest request) throws Exception {
    request.setResponseId(responseId);
    AllocateResponse response = rm.allocate(request);
    responseId = response.getResponseId();
    granted.addAll(response.getAllocatedContainers());
    completed.addAll(response.getCompletedContainersStatuses());
    remember(response.getNMTokens());
    return response;
  }

  public AllocateResponse heartbeat() throws Exception {
    return ask();
  }

  public AllocateResponse ask(ResourceRequest... asks) throws Exception {
    return allocate(AllocateRequest.newBuilder().askList(List.of(asks)).build());
  }

  public AllocateResponse release(ContainerId... ids) throws Exception {
    return allocate(AllocateRequest.newBuilder().releaseList(List.of(ids)).build());
  }

  /** Waits until {@code count} containers have been granted in all, and returns the last. */
  public Container awaitGrants(int count) throws Exception {
    if (granted.size() < count) {
      await.value(count + " grants", this::heartbeat, response -> granted.size() >= count);
    }
    return granted.get(count - 1);
  }

  /** Asks for one more container and waits for it. */
  public Container obtain(Resource size) throws Exception {
    int earlier = granted.size();
    ask(Requests.ask(++lastAskId, size, 1));
    return awaitGrants(earlier + 1);
  }

  /** Obtains a small container and starts it. */
  public Container start(ContainerLaunchContext launch) throws Exception {
    Container container = obtain(Requests.SMALL);
    node(container).start(container.getContainerToken(), launch);
    return container;
  }

  public ContainerStatus awaitCompletion(ContainerId id) throws Exception {
    await.value("a completion", this::heartbeat, response -> completion(id).isPresent());
    return completion(id).orElseThrow();
  }

  public void finish(FinalApplicationStatus status, String diagnostics) throws Exception {
    var request = FinishApplicationMasterRequest.newInstance(status, diagnostics, "localhost:9012");
    await.until("unregistration", () -> rm.finishApplicationMaster(request).getIsUnregistered());
  }

  public Token nodeToken(Container container) {
    return nodeTokens.get(container.getNodeId());
  }

  public Node node(Container container) {
    return nodes.computeIfAbsent(
        container.getNodeId(), id -> node(container, nodeToken(container)));
  }

  /** The container's node, reached with another token than the one that the RM sent. */
  public Node node(Container container, Token token) {
    return new Node(conf, container.getNodeId(), token);
  }

  @Override
  public void close() throws Exception {
    nodes.values().forEach(Node::close);
    RPC.stopProxy(rm);
    client.kill(application);
  }

  private Optional<ContainerStatus> completion(ContainerId id) {
    return completed.stream().filter(status -> status.getContainerId().equals(id)).findFirst();
  }

  private void remember(List<NMToken> tokens) {
    tokens.forEach(token -> nodeTokens.put(token.getNodeId(), token.getToken()));
  }
}
