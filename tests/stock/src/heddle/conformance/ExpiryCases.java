package heddle.conformance;

import heddle.client.Await;
import heddle.client.Master;
import heddle.client.Requests;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ApplicationTimeoutType;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;

/** What happens when time runs out. The cluster's expiry intervals must be a few seconds. */
final class ExpiryCases extends Cases {
  ExpiryCases(Suite suite) {
    super(suite, "expiry");
  }

  @Override
  void run() throws Exception {
    // All the clocks start together, so that the suite waits only once.
    var silent = new ShellMaster(this, context -> {});
    var lingering = new ShellMaster(this, context -> {});
    var brief = client.unmanaged();
    brief.setApplicationTimeouts(Map.of(ApplicationTimeoutType.LIFETIME, 1L));
    client.submit(brief);

    try (Master finisher = lingering.connect(1);
        Master master = client.startMaster()) {
      finisher.register();
      finisher.finish(FinalApplicationStatus.SUCCEEDED, "");

      Container unused = master.obtain(Requests.SMALL);
      observe("unused_grant", () -> master.awaitCompletion(unused.getId()).getExitStatus());
      attempt(
          "late_start",
          () -> master.node(unused).start(unused.getContainerToken(), Requests.launch("true")));
      observe("lifetime", () -> states(client.awaitEnd(brief.getApplicationId())));
      observe("silent_master", () -> stopped(silent));
      observe("lingering_master", () -> stopped(lingering));
    }
  }

  private String stopped(ShellMaster app) throws Exception {
    Await.RESPONSE.until("the AM's end", () -> !app.isAlive(1));
    return states(client.awaitEnd(app.id()));
  }
}
