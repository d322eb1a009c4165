package heddle.conformance;

import heddle.client.Await;
import heddle.client.Master;
import heddle.client.Requests;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.ResourceRequest;

/** The AM's conversation with the RM: registration, response ids and unregistration. */
final class MasterCases extends Cases {
  MasterCases(Suite suite) {
    super(suite, "master");
  }

  @Override
  void run() throws Exception {
    registration();
    observeAsMaster("response_id.sequence", m -> words(nextId(m), nextId(m), nextId(m)));
    observeAsMaster("response_id.ahead", m -> verdict(() -> sendWithOffset(m, 1)));
    observeAsMaster("response_id.behind", m -> verdict(() -> sendWithOffset(m, -2)));
    observeAsMaster("response_id.replays_grant", MasterCases::replayGrant);
    observeAsMaster("response_id.replay_ignores_request", MasterCases::replayWithNewAsk);
    observeAsMaster("progress.above_one", m -> progress(m, 7));
    observeAsMaster("progress.not_a_number", m -> progress(m, Float.NaN));
    for (var status : FinalApplicationStatus.values()) {
      observeAsMaster("finish." + status.name().toLowerCase(Locale.ROOT), m -> finish(m, status));
    }
    observeAsMaster("finish.stops_containers", this::finishWithTask);
  }

  private void registration() throws Exception {
    var context = client.unmanaged();
    context.getAMContainerSpec().setApplicationACLs(Map.of(ApplicationAccessType.VIEW_APP, "ann"));
    try (Master master = client.connectMaster(context)) {
      attempt("unregistered.allocate", master::heartbeat);
      attempt("unregistered.finish", () -> master.finish(FinalApplicationStatus.SUCCEEDED, ""));

      var reply = master.register();
      observe("register.maximum", () -> size(reply.getMaximumResourceCapability()));
      observe("register.queue", reply::getQueue);
      observe("register.acls", reply::getApplicationACLs);
      observe("register.scheduler_resource_types", reply::getSchedulerResourceTypes);
      observe("register.inherited", reply::getContainersFromPreviousAttempts);
      attempt("register.again", master::register);

      var heartbeat = master.heartbeat();
      observe("heartbeat.nodes", heartbeat::getNumClusterNodes);
      observe("heartbeat.priority", heartbeat::getApplicationPriority);
      observe("heartbeat.no_new_token", () -> heartbeat.getAMRMToken() == null);
    }
  }

  private static int nextId(Master master) throws Exception {
    return master.heartbeat().getResponseId();
  }

  private static void sendWithOffset(Master master, int offset) throws Exception {
    master.heartbeat();
    master.heartbeat();
    master
        .rm()
        .allocate(AllocateRequest.newBuilder().responseId(master.responseId() + offset).build());
  }

  private static String replayGrant(Master master) throws Exception {
    Container granted = master.obtain(Requests.SMALL);
    var replay = resend(master, List.of());
    return words(
        replay.getResponseId() == master.responseId(),
        replay.getAllocatedContainers().equals(List.of(granted)),
        replay.getNMTokens().size());
  }

  private static List<String> replayWithNewAsk(Master master) throws Exception {
    master.heartbeat();
    resend(master, List.of(Requests.ask(0, Requests.memory(2048), 1)));
    master.obtain(Requests.SMALL);
    return master.granted().stream().map(container -> size(container.getResource())).toList();
  }

  /** Uses the previous call's id again, as a client does when a reply is lost. */
  private static AllocateResponse resend(Master master, List<ResourceRequest> asks)
      throws Exception {
    var request = AllocateRequest.newBuilder().responseId(master.responseId() - 1).askList(asks);
    return master.rm().allocate(request.build());
  }

  private float progress(Master master, float claimed) throws Exception {
    Callable<Float> reported = () -> client.report(master.application()).getProgress();
    master.allocate(AllocateRequest.newBuilder().progress(0.5f).build());
    Await.RESPONSE.value("progress", reported, value -> value == 0.5f);
    master.allocate(AllocateRequest.newBuilder().progress(claimed).build());
    return Await.RESPONSE.value("new progress", reported, value -> value != 0.5f);
  }

  private String finish(Master master, FinalApplicationStatus status) throws Exception {
    master.finish(status, "");
    return states(client.awaitEnd(master.application()));
  }

  private String finishWithTask(Master master) throws Exception {
    var task = new Task(this, master, "");
    master.finish(FinalApplicationStatus.SUCCEEDED, "");
    task.awaitExit();
    return "stopped";
  }
}
