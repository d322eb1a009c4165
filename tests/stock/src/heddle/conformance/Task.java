package heddle.conformance;

import heddle.client.Await;
import heddle.client.Master;
import heddle.client.Node;
import heddle.client.Requests;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;

/** A running container that stays until it is stopped. */
final class Task {
  private final Master master;
  private final Container container;
  private final long pid;

  /** Returns once the container has run {@code setup}, which is shell text. */
  Task(Cases cases, Master master, String setup) throws Exception {
    this.master = master;
    Path pidFile = cases.newPath("pid");
    Path never = cases.newPath("never");
    String text = String.join("\n", setup, publish("$$", pidFile), Cases.shellAwait(never));
    this.container = master.start(Requests.launch(cases.script(text)));
    this.pid = readPid(pidFile);
  }

  /** A shell command that writes a file in one step, so that no reader sees half of it. */
  static String publish(String text, Path file) {
    return "echo %1$s >%2$s.part; mv %2$s.part %2$s".formatted(text, file);
  }

  static long readPid(Path file) throws Exception {
    Cases.awaitFile(file);
    return Long.parseLong(Files.readString(file).strip());
  }

  /** A zombie, which waits only for its parent's attention, has no command and is not alive. */
  static boolean isAlive(long pid) {
    return ProcessHandle.of(pid).flatMap(process -> process.info().command()).isPresent();
  }

  Container container() {
    return container;
  }

  ContainerId id() {
    return container.getId();
  }

  Node node() {
    return master.node(container);
  }

  boolean isAlive() {
    return isAlive(pid);
  }

  void awaitExit() throws Exception {
    Await.RESPONSE.until("the task's process to end", () -> !isAlive());
  }

  /** The exit status that the RM reports to the AM. */
  int awaitStatus() throws Exception {
    return master.awaitCompletion(id()).getExitStatus();
  }
}
