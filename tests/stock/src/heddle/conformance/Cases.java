package heddle.conformance;

import heddle.client.Await;
import heddle.client.Client;
import heddle.client.Master;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.Resource;

/** A group of cases. Each group starts with an idle cluster, and must leave it idle. */
abstract class Cases {
  /** A command that runs until it is stopped, and cannot long outlive a broken run. */
  static final String IDLE = "sleep 600";

  static final String USER = System.getProperty("user.name");

  final Client client;
  private final Suite suite;
  private final String name;

  /** A call whose result does not matter. */
  interface Action {
    void run() throws Exception;
  }

  /** What an AM finds out. */
  interface Probe {
    Object run(Master master) throws Exception;
  }

  Cases(Suite suite, String name) {
    this.client = suite.client();
    this.suite = suite;
    this.name = name;
  }

  abstract void run() throws Exception;

  final String name() {
    return name;
  }

  final void runToEnd() {
    observe(
        "complete",
        () -> {
          run();
          client.awaitIdle();
          return true;
        });
  }

  /** Prints what {@code probe} returns. If it throws, the case is broken, whatever the peer. */
  final void observe(String label, Callable<?> probe) {
    Object outcome;
    try {
      outcome = probe.call();
    } catch (Exception e) {
      e.printStackTrace();
      outcome = "BROKEN: " + e;
    }
    suite.transcript().print(name + "." + label, outcome);
  }

  /** Observes as the AM of an application that no other case uses. */
  final void observeAsMaster(String label, Probe probe) {
    observe(
        label,
        () -> {
          try (Master master = client.startMaster()) {
            return probe.run(master);
          }
        });
  }

  /** Prints whether a call is accepted. */
  final void attempt(String label, Action call) {
    observe(label, () -> verdict(call));
  }

  static String verdict(Action call) throws Exception {
    return resultOrRefusal(
        () -> {
          call.run();
          return "accepted";
        });
  }

  /** What {@code call} returns, or the class of what it throws, since clients act on that. */
  static String resultOrRefusal(Callable<?> call) throws Exception {
    try {
      return String.valueOf(call.call());
    } catch (TimeoutException e) {
      throw e;
    } catch (RemoteException e) {
      return "RemoteException of " + e.getClassName();
    } catch (Exception e) {
      return e.getClass().getSimpleName();
    }
  }

  static String words(Object... values) {
    return Arrays.stream(values).map(String::valueOf).collect(Collectors.joining(" "));
  }

  static String size(Resource resource) {
    return resource.getMemorySize() + "MB/" + resource.getVirtualCores();
  }

  static String states(ApplicationReport report) {
    return words(report.getYarnApplicationState(), report.getFinalApplicationStatus());
  }

  static void awaitFile(Path file) throws Exception {
    Await.RESPONSE.until(file.toString(), () -> Files.exists(file));
  }

  /** A shell command that waits for a file. */
  static String shellAwait(Path file) {
    return "until [ -e " + file + " ]; do sleep 0.02; done";
  }

  static Path withMode(Path path, String mode) throws IOException {
    return Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(mode));
  }

  /** A path at which nothing exists yet, in a folder that everyone can read. */
  final Path newPath(String fileName) throws IOException {
    Path folder = Files.createTempDirectory(suite.scratch(), name);
    return withMode(folder, "rwxr-xr-x").resolve(fileName);
  }

  /** A command that runs {@code text} as it stands, safe from the launcher's two expansions. */
  final String script(String text) throws IOException {
    // Hadoop's containers inherit a JVM's signal mask, in which SIGQUIT is blocked.
    return "exec env --default-signal bash " + Files.writeString(newPath("script"), text);
  }

  /** Runs a container, and returns its standard output, or its exit status if that is not 0. */
  final String output(Master master, ContainerLaunchContext launch) throws Exception {
    Path output = newPath("output");
    var commands = new ArrayList<>(launch.getCommands());
    commands.add(0, "exec >" + output + ";");
    launch.setCommands(commands);
    int status = master.awaitCompletion(master.start(launch).getId()).getExitStatus();
    return status == 0 ? Files.readString(output) : "exit status " + status;
  }
}
