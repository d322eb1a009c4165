package heddle.conformance;

import heddle.client.Await;
import heddle.client.Master;
import heddle.client.Requests;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.FailApplicationAttemptRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SignalContainerRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationTimeoutType;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.SignalContainerCommand;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;

/** Reports and listings at each stage of an application's life, and for ids that do not exist. */
final class ReportCases extends Cases {
  private final ApplicationClientProtocol rm = client.rm();

  ReportCases(Suite suite) {
    super(suite, "report");
  }

  @Override
  void run() throws Exception {
    var context = client.unmanaged();
    context.setApplicationName("tapestry");
    context.setApplicationType("Loom");
    context.setApplicationTags(Set.of("Warp", "weft"));
    context.setQueue("reports");
    try (Master master = client.connectMaster(context)) {
      ApplicationId id = master.application();
      accepted(client.report(id));
      master.register();
      client.awaitState(id, YarnApplicationState.RUNNING);
      running(master);
      listings(id);
      unknown("unknown_part", ApplicationAttemptId.newInstance(id, 9));
      master.finish(FinalApplicationStatus.SUCCEEDED, "woven");
      finished(client.awaitEnd(id));
    }
    unknown("unknown", ApplicationAttemptId.newInstance(ApplicationId.newInstance(1, 1), 1));
    attempt("unknown.application", () -> client.report(ApplicationId.newInstance(1, 1)));
    attempt("unknown.kill", () -> client.kill(ApplicationId.newInstance(1, 1)));
    attempt("unknown.attempts", () -> attempts(ApplicationId.newInstance(1, 1)));
  }

  private void accepted(ApplicationReport report) {
    observe("accepted.states", () -> states(report));
    observe("accepted.user", () -> report.getUser().equals(USER));
    observe("accepted.names", () -> words(report.getName(), report.getApplicationType()));
    observe("accepted.queue", () -> words(report.getQueue(), report.getPriority()));
    observe("accepted.tags", () -> new TreeSet<>(report.getApplicationTags()));
    observe("accepted.address", () -> words(report.getHost(), report.getRpcPort()));
    observe("accepted.times", () -> words(report.getStartTime() > 0, report.getFinishTime()));
    observe("accepted.unmanaged", report::isUnmanagedApp);
    observe("accepted.attempt", () -> report.getCurrentApplicationAttemptId().getAttemptId());
    observe("accepted.log_aggregation", report::getLogAggregationStatus);
    observe(
        "accepted.lifetime",
        () -> report.getApplicationTimeouts().get(ApplicationTimeoutType.LIFETIME).getExpiryTime());
  }

  private void running(Master master) throws Exception {
    Container container = master.start(Requests.launch(IDLE));
    master.allocate(AllocateRequest.newBuilder().progress(0.25f).build());
    ApplicationReport report =
        Await.RESPONSE.value(
            "progress", () -> client.report(master.application()), r -> r.getProgress() > 0);
    var usage = report.getApplicationResourceUsageReport();
    var attemptId = report.getCurrentApplicationAttemptId();

    observe("running.states", () -> words(states(report), report.getProgress()));
    observe("running.address", () -> words(report.getHost(), report.getRpcPort()));
    observe("running.tracking_url", report::getTrackingUrl);
    observe("running.original_tracking_url", report::getOriginalTrackingUrl);
    observe(
        "running.used", () -> words(usage.getNumUsedContainers(), size(usage.getUsedResources())));
    observe("running.reserved", () -> size(usage.getReservedResources()));
    observe("running.needed", () -> size(usage.getNeededResources()));
    observe("running.attempts", () -> attempts(master.application()));
    observe("running.containers", () -> containers(attemptId));
    observe("running.container", () -> container(container.getId()));
    observe(
        "running.nodes",
        () -> client.nodes().stream().map(node -> size(node.getUsed())).sorted().toList());
  }

  private void listings(ApplicationId id) {
    listing("by_type", id, list -> list.setApplicationTypes(Set.of("LOOM")));
    listing("by_other_type", id, list -> list.setApplicationTypes(Set.of("SPARK")));
    var running = EnumSet.of(YarnApplicationState.RUNNING);
    listing("by_state", id, list -> list.setApplicationStates(running));
    listing("by_other_state", id, list -> list.setApplicationStates(EnumSet.complementOf(running)));
    listing("by_tag", id, list -> list.setApplicationTags(Set.of("WARP", "other")));
    listing("by_other_tag", id, list -> list.setApplicationTags(Set.of("other")));
    listing("by_user", id, list -> list.setUsers(Set.of(USER)));
    listing("by_other_user", id, list -> list.setUsers(Set.of("somebody-else")));
    listing("by_queue", id, list -> list.setQueues(Set.of("root.reports")));
    listing("by_other_queue", id, list -> list.setQueues(Set.of("root.default")));
    listing("by_name", id, list -> list.setName("tapestry"));
    listing("by_other_name", id, list -> list.setName("rug"));
    listing("by_early_start", id, list -> list.setStartRange(0, 1));
    listing("limit_zero", id, list -> list.setLimit(0));
  }

  /** Prints whether the filter lets the application through. */
  private void listing(String label, ApplicationId id, Consumer<GetApplicationsRequest> filter) {
    var request = GetApplicationsRequest.newInstance();
    filter.accept(request);
    observe(
        "list." + label,
        () ->
            rm.getApplications(request).getApplicationList().stream()
                .anyMatch(report -> report.getApplicationId().equals(id)));
  }

  private void finished(ApplicationReport report) throws Exception {
    client.awaitIdle();
    observe("finished.states", () -> words(states(report), report.getProgress()));
    observe("finished.diagnostics", report::getDiagnostics);
    observe("finished.times", () -> report.getFinishTime() >= report.getStartTime());
    observe("finished.original_tracking_url", report::getOriginalTrackingUrl);
    observe("finished.attempts", () -> attempts(report.getApplicationId()));
    observe("finished.containers", () -> containers(report.getCurrentApplicationAttemptId()));
  }

  private void unknown(String prefix, ApplicationAttemptId attemptId) {
    ContainerId containerId = ContainerId.newContainerId(attemptId, 99);
    var signal = SignalContainerCommand.OUTPUT_THREAD_DUMP;
    attempt(
        prefix + ".attempt",
        () ->
            rm.getApplicationAttemptReport(
                GetApplicationAttemptReportRequest.newInstance(attemptId)));
    attempt(prefix + ".containers", () -> containers(attemptId));
    attempt(prefix + ".container", () -> container(containerId));
    attempt(
        prefix + ".fail_attempt",
        () -> rm.failApplicationAttempt(FailApplicationAttemptRequest.newInstance(attemptId)));
    attempt(
        prefix + ".signal",
        () -> rm.signalToContainer(SignalContainerRequest.newInstance(containerId, signal)));
  }

  private List<String> attempts(ApplicationId id) throws Exception {
    return client.attempts(id).stream()
        .map(a -> words(a.getYarnApplicationAttemptState(), a.getHost(), a.getRpcPort()))
        .toList();
  }

  private int containers(ApplicationAttemptId id) throws Exception {
    return rm.getContainers(GetContainersRequest.newInstance(id)).getContainerList().size();
  }

  private String container(ContainerId id) throws Exception {
    var report =
        rm.getContainerReport(GetContainerReportRequest.newInstance(id)).getContainerReport();
    return words(
        report.getContainerState(),
        size(report.getAllocatedResource()),
        report.getPriority(),
        report.getAssignedNode(),
        report.getNodeHttpAddress(),
        report.getLogUrl().replaceAll(Pattern.quote(USER) + "$", "USER"));
  }
}
