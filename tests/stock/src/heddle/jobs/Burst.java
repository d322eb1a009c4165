package heddle.jobs;

import heddle.client.Await;
import heddle.client.Client;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * Submits jobs together, each a 1 GB {@link TaskMaster}, and prints each one's id, verdict, and
 * times of submission and end in ms. Arguments: JOBS TASKS COMMAND.
 */
public final class Burst {
  private Burst() {}

  public static void main(String[] args) throws Exception {
    var client = new Client(new YarnConfiguration(), Await.JOB);
    String command =
        "{{JAVA_HOME}}/bin/java -Xmx256m %s %s ><LOG_DIR>/stdout 2><LOG_DIR>/stderr"
            .formatted(TaskMaster.class.getName(), args[1]);
    var environment =
        Map.of("CLASSPATH", System.getProperty("java.class.path"), TaskMaster.COMMAND, args[2]);

    List<ApplicationId> jobs = new ArrayList<>();
    while (jobs.size() < Integer.parseInt(args[0])) {
      var context = client.managed(command);
      context.getAMContainerSpec().setEnvironment(environment);
      jobs.add(client.submit(context));
    }
    for (ApplicationId job : jobs) {
      var report = client.awaitEnd(job);
      System.out.printf(
          "%s %s %d %d%n",
          job, report.getFinalApplicationStatus(), report.getStartTime(), report.getFinishTime());
    }
  }
}
