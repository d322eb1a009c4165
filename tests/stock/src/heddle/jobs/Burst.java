package heddle.jobs;

import heddle.client.Await;
import heddle.client.Client;
import java.util.ArrayList;
import java.util.List;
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
    List<ApplicationId> jobs = new ArrayList<>();
    while (jobs.size() < Integer.parseInt(args[0])) {
      jobs.add(client.submit(TaskMaster.application(client, Integer.parseInt(args[1]), args[2])));
    }
    for (ApplicationId job : jobs) {
      var report = client.awaitEnd(job);
      System.out.printf(
          "%s %s %d %d%n",
          job, report.getFinalApplicationStatus(), report.getStartTime(), report.getFinishTime());
    }
  }
}
