package heddle.jobs;

import heddle.client.Await;
import heddle.client.Client;
import heddle.client.Requests;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.NMClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.InvalidContainerException;

/** An AM on Hadoop's own libraries. It runs one command in as many 1 GB tasks as its argument. */
public final class TaskMaster {
  /** The environment variable that holds the command. */
  private static final String COMMAND = "TASK_COMMAND";

  private final AMRMClient<ContainerRequest> rm = AMRMClient.createAMRMClient();
  private final NMClient nodes = NMClient.createNMClient();
  private final List<ContainerRequest> waiting = new ArrayList<>();
  private final List<ContainerId> started = new ArrayList<>();
  private final List<Integer> exitStatuses = new ArrayList<>();

  private TaskMaster() {}

  /** An application, not yet submitted, that has this for its AM. */
  static ApplicationSubmissionContext application(Client client, int tasks, String command)
      throws Exception {
    var context =
        client.managed(
            "{{JAVA_HOME}}/bin/java -Xmx256m %s %d ><LOG_DIR>/stdout 2><LOG_DIR>/stderr"
                .formatted(TaskMaster.class.getName(), tasks));
    var environment = Map.of("CLASSPATH", System.getProperty("java.class.path"), COMMAND, command);
    context.getAMContainerSpec().setEnvironment(environment);
    return context;
  }

  public static void main(String[] args) throws Exception {
    new TaskMaster().run(Integer.parseInt(args[0]));
  }

  private void run(int tasks) throws Exception {
    var conf = new YarnConfiguration();
    for (var service : List.of(rm, nodes)) {
      service.init(conf);
      service.start();
    }
    rm.registerApplicationMaster("localhost", -1, "");
    while (waiting.size() < tasks) {
      waiting.add(new ContainerRequest(Requests.SMALL, null, null, Priority.newInstance(1)));
    }
    waiting.forEach(rm::addContainerRequest);

    Await.JOB.value("the tasks", this::heartbeat, ended -> ended == tasks);
    boolean succeeded = exitStatuses.stream().allMatch(status -> status == 0);
    rm.unregisterApplicationMaster(
        succeeded ? FinalApplicationStatus.SUCCEEDED : FinalApplicationStatus.FAILED,
        "exit statuses " + exitStatuses,
        "");
  }

  private void start(Container container) throws Exception {
    rm.removeContainerRequest(waiting.get(0));
    try {
      nodes.startContainer(container, Requests.launch(System.getenv(COMMAND)));
      started.add(container.getId());
      waiting.remove(0);
    } catch (InvalidContainerException | IOException e) {
      // Its ResourceManager has gone, or its node died in the handshake, which is not retried.
      // Spark and MapReduce too ask for another.
      rm.releaseAssignedContainer(container.getId());
      rm.addContainerRequest(waiting.get(0));
    }
  }

  /** Returns how many tasks have ended. */
  private int heartbeat() throws Exception {
    var response = rm.allocate(0);
    for (Container container : response.getAllocatedContainers()) {
      if (waiting.isEmpty()) {
        // Counts race with grants in flight, so there can be extras.
        rm.releaseAssignedContainer(container.getId());
      } else {
        start(container);
      }
    }
    for (var status : response.getCompletedContainersStatuses()) {
      if (started.remove(status.getContainerId())) {
        exitStatuses.add(status.getExitStatus());
      }
    }
    return exitStatuses.size();
  }
}
