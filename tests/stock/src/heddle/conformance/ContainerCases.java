package heddle.conformance;

import heddle.client.Await;
import heddle.client.Master;
import heddle.client.Node;
import heddle.client.Requests;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.yarn.api.protocolrecords.SignalContainerRequest;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.SignalContainerCommand;

/** Starting, stopping and signalling containers, and the exit statuses that result. */
final class ContainerCases extends Cases {
  private Master master;

  ContainerCases(Suite suite) {
    super(suite, "container");
  }

  @Override
  void run() throws Exception {
    try (Master started = client.startMaster()) {
      master = started;
      exits();
      starts();
      stops();
      signals();
    }
  }

  private void exits() throws Exception {
    observe("exit.success", () -> completion("true").getExitStatus());
    observe("exit.highest", () -> completion("exit 255").getExitStatus());
    observe("exit.not_found", () -> completion("no-such-command").getExitStatus());
    observe("exit.not_executable", () -> completion("/etc/passwd").getExitStatus());
    observe("exit.syntax_error", () -> completion("if then").getExitStatus());
    observe("exit.no_command", () -> completion().getExitStatus());
    observe("exit.sigkill", () -> completion(script("kill -KILL $$")).getExitStatus());
    observe("exit.sigterm", () -> completion(script("kill -TERM $$")).getExitStatus());

    ContainerStatus failure = completion("echo snapped >><LOG_DIR>/stderr; exit 3");
    observe("exit.failure", () -> words(failure.getState(), failure.getExitStatus()));
    observe("exit.diagnostics_hold_stderr", () -> failure.getDiagnostics().contains("snapped"));
    observe(
        "exit.diagnostics_hold_prelaunch_errors",
        () -> completion("echo tangled >&2; exit 1").getDiagnostics().contains("tangled"));
  }

  private ContainerStatus completion(String... command) throws Exception {
    return master.awaitCompletion(master.start(Requests.launch(command)).getId());
  }

  private void starts() throws Exception {
    Container container = master.obtain(Requests.SMALL);
    Node node = master.node(container);
    attempt("unstarted.status", () -> node.status(container.getId()));
    attempt("unstarted.stop", () -> node.stop(container.getId()));

    var reply = node.start(container.getContainerToken(), Requests.launch(IDLE));
    observe("start.succeeded", reply::getSuccessfullyStartedContainers);
    observe("start.services", () -> reply.getAllServicesMetaData().keySet());
    observe(
        "start.shuffle_port_bytes",
        () -> reply.getAllServicesMetaData().get("mapreduce_shuffle").remaining());
    attempt("start.again", () -> node.start(container.getContainerToken(), Requests.launch(IDLE)));
    node.stop(container.getId());
    master.awaitCompletion(container.getId());
    attempt(
        "start.after_end", () -> node.start(container.getContainerToken(), Requests.launch(IDLE)));

    var unknownService = Requests.launch("true");
    unknownService.setServiceData(Map.of("spark_shuffle", ByteBuffer.allocate(1)));
    observeAsMaster("start.unknown_service", m -> verdict(() -> m.start(unknownService)));
    var garbled = Requests.launch("true");
    garbled.setTokens(ByteBuffer.wrap(new byte[] {1, 2, 3, 4, 5}));
    observeAsMaster("start.garbled_credentials", m -> verdict(() -> m.start(garbled)));
  }

  private void stops() throws Exception {
    var task = new Task(this, master, "");
    observe("running.status", () -> describe(task.node().status(task.id())));
    task.node().stop(task.id());
    observe("stop.status", task::awaitStatus);
    observe("stop.process_alive", task::isAlive);
    attempt("stop.again", () -> task.node().stop(task.id()));

    Path warned = newPath("warned");
    observe("stop.trapped", () -> stop("trap ': >" + warned + "; exit 0' TERM"));
    observe("stop.sends_sigterm_first", () -> Files.exists(warned));
    observe("stop.sigterm_ignored", () -> stop("trap '' TERM"));
    // Not the children of a container that exits by itself: a busy Hadoop sometimes misses those.
    observe("stop.ends_children", this::stopWithChild);
  }

  private int stop(String setup) throws Exception {
    var task = new Task(this, master, setup);
    task.node().stop(task.id());
    task.awaitExit();
    return task.awaitStatus();
  }

  private String stopWithChild() throws Exception {
    Path pidFile = newPath("pid");
    var task = new Task(this, master, IDLE + " >/dev/null 2>&1 &\n" + Task.publish("$!", pidFile));
    long child = Task.readPid(pidFile);
    task.node().stop(task.id());
    Await.RESPONSE.until("the child's end", () -> !Task.isAlive(child));
    return words("ended", task.awaitStatus());
  }

  private void signals() throws Exception {
    for (var command : SignalContainerCommand.values()) {
      String label = command.name().toLowerCase(Locale.ROOT);
      observe("signal.by_client." + label, () -> signal(command, false));
    }
    observe("signal.by_master", () -> signal(SignalContainerCommand.GRACEFUL_SHUTDOWN, true));
  }

  /** The exit status tells which signal arrived. */
  private int signal(SignalContainerCommand command, boolean atNode) throws Exception {
    var task = new Task(this, master, "trap 'exit 15' TERM; trap 'exit 3' QUIT");
    var request = SignalContainerRequest.newInstance(task.id(), command);
    if (atNode) {
      task.node().nm().signalToContainer(request);
    } else {
      client.rm().signalToContainer(request);
    }
    return task.awaitStatus();
  }

  private static String describe(ContainerStatus status) {
    return words(status.getState(), status.getExitStatus(), size(status.getCapability()));
  }
}
