package heddle.jobs;

import heddle.client.Await;
import heddle.client.Client;
import heddle.client.Requests;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.util.Apps;

/**
 * Keeps one {@link TaskMaster} and one shell AM running until a file exists, and prints the id and
 * kind of each that is accepted. Their commands add to a ledger. Arguments: LEDGER FILE.
 */
public final class Churn {
  private Churn() {}

  public static void main(String[] args) throws Exception {
    var client = new Client(new YarnConfiguration(), Await.JOB);
    String record = "echo %s $CONTAINER_ID >>" + args[0] + "; sleep %s";
    // It travels in a variable, which the AM's own script would expand.
    String task = record.formatted("task", "0.5").replace("$", "\\$");
    ApplicationId job = null;
    while (!Files.exists(Path.of(args[1]))) {
      if (job == null
          || Apps.isApplicationFinalState(client.report(job).getYarnApplicationState())) {
        job = client.submit(TaskMaster.application(client, 40, task));
        System.out.println(job + " job");
      }
      var shell = client.managed("");
      String name = "master-" + shell.getApplicationId();
      shell.setAMContainerSpec(Requests.launch(record.formatted(name, "0.1") + "; exit 42"));
      System.out.println(client.submit(shell) + " shell");
      client.awaitEnd(shell.getApplicationId());
    }
  }
}
