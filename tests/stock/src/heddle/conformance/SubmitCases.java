package heddle.conformance;

import heddle.client.Await;
import heddle.client.Requests;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ApplicationTimeoutType;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;

/** Submissions, sound and unsound, and kills. */
final class SubmitCases extends Cases {
  SubmitCases(Suite suite) {
    super(suite, "submit");
  }

  @Override
  void run() throws Exception {
    fate("ordinary", app -> {});
    fate("memory_above_maximum", app -> app.setResource(Requests.memory(4097)));
    fate("vcores_above_maximum", app -> app.setResource(Resource.newInstance(1024, 5)));
    fate("negative_memory", app -> app.setResource(Requests.memory(-1)));
    fate("no_resource", app -> app.setResource(null));
    fate("label", app -> app.setNodeLabelExpression("gpu"));
    fate("too_many_tags", app -> app.setApplicationTags(tags(11)));
    fate("long_tag", app -> app.setApplicationTags(Set.of("t".repeat(101))));
    fate("queue.new", app -> app.setQueue("weavers"));
    fate("queue.nested", app -> app.setQueue("root.mill.spinners"));
    fate("queue.parent", app -> app.setQueue("root.mill"));
    fate("queue.leading_dot", app -> app.setQueue(".weavers"));
    fate(
        "garbled_credentials",
        app -> app.getAMContainerSpec().setTokens(ByteBuffer.wrap(new byte[] {1, 2, 3, 4, 5})));
    fate(
        "zero_lifetime",
        app -> app.setApplicationTimeouts(Map.of(ApplicationTimeoutType.LIFETIME, 0L)));

    observe("master_size.rounded", () -> masterSize(app -> app.setResource(Requests.memory(1500))));
    observe("master_size.from_request", () -> masterSize(SubmitCases::sizeByRequest));
    repeats();
  }

  /** Prints the refusal, or else how far the application gets and in which queue. */
  private void fate(String label, Consumer<ApplicationSubmissionContext> change) throws Exception {
    Path started = newPath("started");
    var context = client.managed("touch " + started + "; " + IDLE);
    change.accept(context);
    observe(label, () -> resultOrRefusal(() -> follow(client.submit(context), started)));
  }

  private String follow(ApplicationId id, Path started) throws Exception {
    Await.RESPONSE.until(
        "a start or a failure",
        () -> Files.exists(started) || client.report(id).getFinishTime() > 0);
    var report = Files.exists(started) ? client.report(id) : client.awaitEnd(id);
    client.kill(id);
    return Files.exists(started) ? "started in " + report.getQueue() : states(report);
  }

  private String masterSize(Consumer<ApplicationSubmissionContext> change) throws Exception {
    Path started = newPath("started");
    var context = client.managed("touch " + started + "; " + IDLE);
    change.accept(context);
    ApplicationId id = client.submit(context);
    awaitFile(started);
    Resource used = client.report(id).getApplicationResourceUsageReport().getUsedResources();
    client.kill(id);
    return size(used);
  }

  private void repeats() throws Exception {
    var context = client.unmanaged();
    context.setApplicationName("first");
    ApplicationId id = client.submit(context);
    client.awaitState(id, YarnApplicationState.ACCEPTED);

    context.setApplicationName("second");
    observe("repeated", () -> client.report(client.submit(context)).getName());
    client.kill(id);
    observe("killed", () -> states(client.report(id)));
    attempt("killed_again", () -> client.kill(id));
    observe("repeated_after_end", () -> states(client.report(client.submit(context))));
    observe("kill_diagnostics", this::killWithReason);
  }

  private boolean killWithReason() throws Exception {
    ApplicationId id = client.submit(client.unmanaged());
    var request = KillApplicationRequest.newInstance(id);
    request.setDiagnostics("out of thread");
    client.rm().forceKillApplication(request);
    return client.awaitEnd(id).getDiagnostics().contains("out of thread");
  }

  private static void sizeByRequest(ApplicationSubmissionContext context) {
    context.setAMContainerResourceRequests(List.of(Requests.ask(0, Requests.memory(2048), 1)));
  }

  private static Set<String> tags(int count) {
    return IntStream.range(0, count).mapToObj(n -> "tag" + n).collect(Collectors.toSet());
  }
}
