package heddle.driver;

import heddle.client.Await;
import heddle.client.Client;
import heddle.client.Master;
import heddle.client.Requests;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationTimeoutType;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.PreemptionContainer;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;

/** A submitted application. If it is unmanaged, its first ask makes this process its AM. */
final class Job {
  /** What a managed AM and a launched task run. */
  static final String IDLE = "exec sleep infinity";

  private static final DateTimeFormatter EXPIRY =
      DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm:ss.SSSZ");

  private final Client owner;
  private final ApplicationId id;
  private final Set<ContainerId> warned = new HashSet<>();
  private Master master;
  private long lastAskId;

  Job(Client owner, ApplicationId id) {
    this.owner = owner;
    this.id = id;
  }

  ApplicationId id() {
    return id;
  }

  ApplicationReport report() throws Exception {
    return owner.report(id);
  }

  /** Waits until the scheduler has taken the application or failed it. */
  ApplicationReport awaitVerdict() throws Exception {
    return Await.RESPONSE.value(
        "the scheduler's verdict",
        this::report,
        report -> report.getYarnApplicationState().compareTo(YarnApplicationState.ACCEPTED) >= 0);
  }

  boolean hasAsked() {
    return master != null;
  }

  /** Whether the cluster has given a managed AM its container. */
  boolean hasStarted() throws Exception {
    return report().getApplicationResourceUsageReport().getNumUsedContainers() > 0;
  }

  void ask(int count, Command command) throws Exception {
    if (master == null) {
      master = owner.connectMaster(id, owner.awaitMasterToken(id));
      master.register();
    }
    var ask = Requests.ask(++lastAskId, command.size(), count);
    ask.setNodeLabelExpression(command.text("label"));
    var rows = new ArrayList<>(List.of(ask));
    if (command.has("rack")) {
      rows.add(Requests.ask(lastAskId, command.size(), count));
      rows.get(1).setResourceName(command.text("rack"));
      ask.setRelaxLocality(false);
    }
    noteWarnings(master.ask(rows.toArray(ResourceRequest[]::new)));
  }

  List<Container> held() throws Exception {
    noteWarnings(master.heartbeat());
    var ended = ended();
    return master.granted().stream().filter(each -> !ended.contains(each.getId())).toList();
  }

  long headroomMb() throws Exception {
    return noteWarnings(master.heartbeat()).getAvailableResources().getMemorySize();
  }

  void launchAll() throws Exception {
    for (Container container : held()) {
      master.node(container).start(container.getContainerToken(), Requests.launch(IDLE));
    }
  }

  /** How many of its ended containers a preemption message named while they still lived. */
  long warnings() throws Exception {
    noteWarnings(master.heartbeat());
    return ended().stream().filter(warned::contains).count();
  }

  /** The distinct exit statuses of the containers that have ended. */
  List<Integer> exitStatuses() throws Exception {
    noteWarnings(master.heartbeat());
    return master.completed().stream().map(ContainerStatus::getExitStatus).distinct().toList();
  }

  /** From submission to expiry, in whole minutes. */
  String lifetime() throws Exception {
    var report = report();
    var timeout = report.getApplicationTimeouts().get(ApplicationTimeoutType.LIFETIME);
    if (timeout.getRemainingTime() < 0) {
      return timeout.getExpiryTime();
    }
    long expiry = OffsetDateTime.parse(timeout.getExpiryTime(), EXPIRY).toInstant().toEpochMilli();
    return Math.round((expiry - report.getStartTime()) / 60_000.0) + " min";
  }

  void end() throws Exception {
    if (master == null) {
      owner.kill(id);
    } else {
      master.close();
    }
  }

  private List<ContainerId> ended() {
    return master.completed().stream().map(ContainerStatus::getContainerId).toList();
  }

  private AllocateResponse noteWarnings(AllocateResponse response) {
    var message = response.getPreemptionMessage();
    var named = new ArrayList<PreemptionContainer>();
    if (message != null && message.getContract() != null) {
      named.addAll(message.getContract().getContainers());
    }
    if (message != null && message.getStrictContract() != null) {
      named.addAll(message.getStrictContract().getContainers());
    }
    var ended = ended();
    named.stream()
        .map(PreemptionContainer::getId)
        .filter(each -> !ended.contains(each))
        .forEach(warned::add);
    return response;
  }
}
