package heddle.jobs;

import heddle.client.Await;
import heddle.client.Client;
import heddle.client.Requests;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.NMClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.util.ConverterUtils;

/**
 * An unmanaged AM on Hadoop's own libraries, which renew its tokens. It runs a command in a
 * container, which it stops once a file exists. It then starts another, and prints both exit
 * statuses. Arguments: COMMAND FILE.
 */
public final class LastingMaster {
  private final AMRMClient<ContainerRequest> rm = AMRMClient.createAMRMClient();
  private final NMClient nodes = NMClient.createNMClient();

  private LastingMaster() {}

  public static void main(String[] args) throws Exception {
    var master = new LastingMaster();
    master.register();
    master.run(args[0], Path.of(args[1]));
  }

  private void register() throws Exception {
    var conf = new YarnConfiguration();
    var client = new Client(conf, Await.JOB);
    var token = client.awaitMasterToken(client.submit(client.unmanaged()));
    // With no service, as in a container's file of tokens.
    UserGroupInformation.getCurrentUser()
        .addToken(ConverterUtils.convertFromYarn(token, new Text()));
    for (var service : List.of(rm, nodes)) {
      service.init(conf);
      service.start();
    }
    rm.registerApplicationMaster("localhost", -1, "");
  }

  private void run(String command, Path signal) throws Exception {
    Container first = start("(" + command + "); sleep 600");
    Await.JOB.value("the file", () -> rm.allocate(0), response -> Files.exists(signal));
    nodes.stopContainer(first.getId(), first.getNodeId());
    System.out.println("stopped: " + awaitExitStatus());
    start("exit 7");
    System.out.println("started: " + awaitExitStatus());
    rm.unregisterApplicationMaster(FinalApplicationStatus.SUCCEEDED, "", "");
  }

  private Container start(String command) throws Exception {
    var request = new ContainerRequest(Requests.SMALL, null, null, Priority.newInstance(1));
    rm.addContainerRequest(request);
    Container container = awaitOne("a grant", () -> rm.allocate(0).getAllocatedContainers());
    rm.removeContainerRequest(request);
    nodes.startContainer(container, Requests.launch(command));
    return container;
  }

  private int awaitExitStatus() throws Exception {
    return awaitOne("an end", () -> rm.allocate(0).getCompletedContainersStatuses())
        .getExitStatus();
  }

  private static <T> T awaitOne(String what, Callable<List<T>> probe) throws Exception {
    return Await.JOB.value(what, probe, found -> !found.isEmpty()).get(0);
  }
}
