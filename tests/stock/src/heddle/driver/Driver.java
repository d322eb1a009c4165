package heddle.driver;

import heddle.client.Await;
import heddle.client.Client;
import heddle.client.Requests;
import java.io.BufferedReader;
import java.io.FileReader;
import java.io.IOException;
import java.io.PrintStream;
import java.security.PrivilegedExceptionAction;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.MoveApplicationAcrossQueuesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationPriorityRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ApplicationTimeoutType;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * Plays any number of users and AMs, and answers each line of input with one line. The commands are
 * listed in tests/stock/scenarios/README.md.
 *
 * <p>Arguments: the file to read, and the file to write.
 */
public final class Driver {
  private static final String DONE = "done";

  private final YarnConfiguration conf = new YarnConfiguration();
  private final Admin admin = new Admin(conf);
  private final Client operator = new Client(conf, Await.RESPONSE);
  private final Map<String, Client> clients = new HashMap<>();
  private final Map<String, Job> jobs = new LinkedHashMap<>();

  private Driver() throws IOException {}

  public static void main(String[] args) throws Exception {
    try (var in = new BufferedReader(new FileReader(args[0]));
        var out = new PrintStream(args[1])) {
      var driver = new Driver();
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        out.println(driver.answer(line).replace('\n', ' '));
      }
    }
  }

  private String answer(String line) {
    try {
      return String.valueOf(run(Command.parse(line)));
    } catch (Exception e) {
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        if (cause instanceof RemoteException) {
          return "refused: " + cause.getMessage().lines().findFirst().orElse("");
        }
      }
      e.printStackTrace();
      return "BROKEN: " + e;
    }
  }

  private Object run(Command command) throws Exception {
    return switch (command.verb()) {
      case "submit" -> submit(command);
      case "move" -> move(command);
      case "id" -> job(command).id();
      case "state" -> job(command).report().getYarnApplicationState();
      case "priority" -> job(command).report().getPriority();
      case "lifetime" -> job(command).lifetime();
      case "view" -> caller(command).report(job(command).id()).getDiagnostics().equals("N/A")
          ? "hidden"
          : "shown";
      case "headroom" -> job(command).headroomMb();
      case "warned" -> job(command).warnings();
      case "exits" -> job(command).exitStatuses();
      case "size" -> job(command).held().get(0).getResource();
      case "labels" -> countHeld(job(command), Driver::labelOf);
      case "racks" -> countHeld(job(command), NodeReport::getRackName);
      case "holds", "shares" -> containersHeld();
      case "started" -> startedMasters();
      default -> act(command);
    };
  }

  private String act(Command command) throws Exception {
    switch (command.verb()) {
      case "ask" -> job(command).ask(Integer.parseInt(command.argument(1)), command);
      case "launch" -> job(command).launchAll();
      case "kill" -> kill(command);
      case "prioritize" -> prioritize(command);
      case "block" -> block(command);
      case "unblock" -> jobs.remove("blocker").end();
      case "refresh" -> admin.refreshQueues();
      case "label" -> label(command);
      case "clear" -> clear();
      default -> throw new IllegalArgumentException("no such command: " + command.verb());
    }
    return DONE;
  }

  private Job job(Command command) {
    return jobs.get(command.argument(0));
  }

  private Client caller(Command command) throws Exception {
    return command.has("user") ? client(command.text("user")) : operator;
  }

  private Client client(String user) throws Exception {
    if (!clients.containsKey(user)) {
      PrivilegedExceptionAction<Client> connect = () -> new Client(conf, Await.RESPONSE);
      clients.put(user, UserGroupInformation.createRemoteUser(user).doAs(connect));
    }
    return clients.get(user);
  }

  private String submit(Command command) throws Exception {
    Client owner = client(command.has("user") ? command.text("user") : "alice");
    var job = new Job(owner, owner.submit(context(owner, command)));
    var report = job.awaitVerdict();
    if (report.getYarnApplicationState() == YarnApplicationState.FAILED) {
      return "refused: " + report.getDiagnostics();
    }
    jobs.put(command.argument(0), job);
    if (command.has("ask")) {
      job.ask(command.number("ask", 0), command);
    }
    return report.getQueue();
  }

  private static ApplicationSubmissionContext context(Client owner, Command command)
      throws Exception {
    var context = command.has("am") ? owner.managed(Job.IDLE) : owner.unmanaged();
    context.setApplicationName(command.argument(0));
    context.setResource(Requests.memory(command.number("am", 1024)));
    context.setQueue(command.has("queue") ? command.text("queue") : "default");
    if (command.has("priority")) {
      context.setPriority(Priority.newInstance(command.number("priority", 0)));
    }
    if (command.has("lifetime")) {
      long seconds = command.number("lifetime", 0);
      context.setApplicationTimeouts(Map.of(ApplicationTimeoutType.LIFETIME, seconds));
    }
    var acls = new HashMap<ApplicationAccessType, String>();
    acls.put(ApplicationAccessType.VIEW_APP, command.options().getOrDefault("viewers", " "));
    acls.put(ApplicationAccessType.MODIFY_APP, command.options().getOrDefault("modifiers", " "));
    context.getAMContainerSpec().setApplicationACLs(acls);
    return context;
  }

  private String move(Command command) throws Exception {
    var id = job(command).id();
    var request = MoveApplicationAcrossQueuesRequest.newInstance(id, command.argument(1));
    caller(command).rm().moveApplicationAcrossQueues(request);
    return job(command).report().getQueue();
  }

  private void kill(Command command) throws Exception {
    var request = KillApplicationRequest.newInstance(job(command).id());
    caller(command).rm().forceKillApplication(request);
    jobs.remove(command.argument(0)).end();
  }

  private void prioritize(Command command) throws Exception {
    var priority = Priority.newInstance(Integer.parseInt(command.argument(1)));
    var request = UpdateApplicationPriorityRequest.newInstance(job(command).id(), priority);
    caller(command).rm().updateApplicationPriority(request);
  }

  /** Fills the cluster, so that the order in which others then ask decides nothing. */
  private void block(Command command) throws Exception {
    long memory = operator.nodes().stream().mapToLong(n -> n.getCapability().getMemorySize()).sum();
    long count = memory / 1024;
    submit(Command.parse("submit blocker user=blocker queue=" + command.argument(0)));
    Job blocker = jobs.get("blocker");
    blocker.ask((int) count, command);
    Await.RESPONSE.until("a full cluster", () -> blocker.held().size() == count);
  }

  private void label(Command command) throws Exception {
    admin.addLabel(command.argument(0), !"false".equals(command.text("exclusive")));
    admin.setLabels(operator.nodes().get(0).getNodeId(), Set.of(command.argument(0)));
  }

  private void clear() throws Exception {
    for (Job job : jobs.values()) {
      job.end();
    }
    jobs.clear();
    operator.awaitIdle();
    for (NodeReport node : operator.nodes()) {
      if (!node.getNodeLabels().isEmpty()) {
        admin.setLabels(node.getNodeId(), Set.of());
      }
    }
  }

  private String containersHeld() throws Exception {
    var counts = new StringJoiner(" ");
    for (var entry : jobs.entrySet()) {
      if (entry.getValue().hasAsked()) {
        counts.add(entry.getKey() + "=" + entry.getValue().held().size());
      }
    }
    return counts.toString();
  }

  private String startedMasters() throws Exception {
    var names = new StringJoiner(" ").setEmptyValue("none");
    for (var entry : jobs.entrySet()) {
      if (!entry.getValue().hasAsked() && entry.getValue().hasStarted()) {
        names.add(entry.getKey());
      }
    }
    return names.toString();
  }

  private String countHeld(Job job, Function<NodeReport, String> kind) throws Exception {
    var held = job.held();
    var counts = new TreeMap<String, Long>();
    for (NodeReport node : operator.nodes()) {
      long count = held.stream().filter(each -> each.getNodeId().equals(node.getNodeId())).count();
      counts.merge(kind.apply(node), count, Long::sum);
    }
    return counts.toString().replaceAll("[{},]", "");
  }

  private static String labelOf(NodeReport node) {
    return node.getNodeLabels().stream().findAny().orElse("none");
  }
}
