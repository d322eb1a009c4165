package heddle.conformance;

import heddle.client.Await;
import heddle.client.Master;
import java.util.List;
import org.apache.hadoop.yarn.api.protocolrecords.FailApplicationAttemptRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptReport;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.YarnApplicationAttemptState;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;

/** AMs that the RM launches: their environment, their failures and their retries. */
final class AttemptCases extends Cases {
  AttemptCases(Suite suite) {
    super(suite, "attempt");
  }

  @Override
  void run() throws Exception {
    observe("exit.failure", () -> ending(client.managed("exit 3"), 1));
    observe("exit.success_without_finishing", () -> ending(client.managed("true"), 1));
    observe("limit.two", () -> ending(client.managed("exit 3"), 2));
    observe("limit.unset", () -> ending(client.managed("exit 3"), 0));
    observe("limit.above_cluster_limit", () -> ending(client.managed("exit 3"), 5));
    observe("diagnostics", this::failureDiagnostics);
    orderlyLife();
    retry("retry.dropping", false);
    retry("retry.keeping", true);
    observe("failed_by_client", this::failedByClient);
    observe("verdict_failed_is_final", this::finishAsFailed);
    observe("killed", this::killed);
  }

  private String ending(ApplicationSubmissionContext context, int maxAttempts) throws Exception {
    context.setMaxAppAttempts(maxAttempts);
    return ending(client.submit(context));
  }

  private String ending(ApplicationId id) throws Exception {
    return words(states(client.awaitEnd(id)), attemptStates(id));
  }

  private List<YarnApplicationAttemptState> attemptStates(ApplicationId id) throws Exception {
    return client.attempts(id).stream()
        .map(ApplicationAttemptReport::getYarnApplicationAttemptState)
        .toList();
  }

  private boolean failureDiagnostics() throws Exception {
    ApplicationId id = client.submit(client.managed("echo frayed >><LOG_DIR>/stderr; exit 3"));
    return client.awaitEnd(id).getDiagnostics().contains("frayed");
  }

  private void orderlyLife() throws Exception {
    var app = new ShellMaster(this, context -> {});
    try (Master master = app.connect(1)) {
      observe("variable.proxy_base", () -> app.variable(1, "APPLICATION_WEB_PROXY_BASE"));
      observe("variable.submit_time", () -> app.variable(1, "APP_SUBMIT_TIME_ENV").matches("\\d+"));
      observe("launched.states", () -> states(client.report(app.id())));
      observe("launched.token_in_report", () -> client.report(app.id()).getAMRMToken() != null);

      master.register();
      var running = client.awaitState(app.id(), YarnApplicationState.RUNNING);
      observe("running.attempts", () -> attemptStates(app.id()));
      observe("running.tracking_url", running::getTrackingUrl);
      observe("running.original_tracking_url", running::getOriginalTrackingUrl);

      master.finish(FinalApplicationStatus.SUCCEEDED, "");
      observe("finishing.states", () -> ending(app.id()));
      observe("finishing.master_alive", () -> app.isAlive(1));
      attempt("finishing.finish_again", () -> master.finish(FinalApplicationStatus.FAILED, ""));

      app.exit(1, 9);
      Await.RESPONSE.until(
          "the attempt's end",
          () -> !attemptStates(app.id()).contains(YarnApplicationAttemptState.FINISHING));
      observe("finished.despite_exit_status", () -> ending(app.id()));
    }
  }

  private void retry(String prefix, boolean keep) throws Exception {
    var app =
        new ShellMaster(
            this,
            context -> {
              context.setMaxAppAttempts(2);
              context.setKeepContainersAcrossApplicationAttempts(keep);
            });
    try (Master first = app.connect(1)) {
      first.register();
      var task = new Task(this, first, "");
      app.exit(1, 1);

      try (Master second = app.connect(2)) {
        observe(prefix + ".states", () -> states(client.report(app.id())));
        attempt(prefix + ".old_master", first::heartbeat);
        var reply = second.register();
        observe(prefix + ".inherited", () -> reply.getContainersFromPreviousAttempts().size());
        observe(prefix + ".node_tokens", () -> reply.getNMTokensFromPreviousAttempts().size());
        if (keep) {
          observe(prefix + ".task_alive", task::isAlive);
          second.node(task.container()).stop(task.id());
          observe(prefix + ".stopped", () -> second.awaitCompletion(task.id()).getExitStatus());
        }
        task.awaitExit();
        second.finish(FinalApplicationStatus.SUCCEEDED, "");
        observe(prefix + ".ending", () -> ending(app.id()));
        app.exit(2, 0);
      }
    }
  }

  private String failedByClient() throws Exception {
    var app = new ShellMaster(this, context -> context.setMaxAppAttempts(2));
    for (int attempt : List.of(1, 2)) {
      app.connect(attempt).register();
      var id = ApplicationAttemptId.newInstance(app.id(), attempt);
      client.rm().failApplicationAttempt(FailApplicationAttemptRequest.newInstance(id));
      Await.RESPONSE.until("the AM's end", () -> !app.isAlive(attempt));
    }
    return ending(app.id());
  }

  private String finishAsFailed() throws Exception {
    var app = new ShellMaster(this, context -> context.setMaxAppAttempts(2));
    try (Master master = app.connect(1)) {
      master.register();
      master.finish(FinalApplicationStatus.FAILED, "");
      app.exit(1, 1);
      client.awaitIdle();
      return words(states(client.awaitEnd(app.id())), client.attempts(app.id()).size());
    }
  }

  private String killed() throws Exception {
    var app = new ShellMaster(this, context -> context.setMaxAppAttempts(2));
    try (Master master = app.connect(1)) {
      master.register();
      client.kill(app.id());
      Await.RESPONSE.until("the AM's end", () -> !app.isAlive(1));
      return words(ending(app.id()), verdict(master::heartbeat));
    }
  }
}
