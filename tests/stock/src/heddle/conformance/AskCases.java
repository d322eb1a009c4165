package heddle.conformance;

import heddle.client.Await;
import heddle.client.Master;
import heddle.client.Requests;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceBlacklistRequest;
import org.apache.hadoop.yarn.api.records.ResourceRequest;

/** Asks, grants and releases. */
final class AskCases extends Cases {
  private static final Resource WHOLE_NODE = Requests.memory(4096);

  AskCases(Suite suite) {
    super(suite, "ask");
  }

  @Override
  void run() throws Exception {
    sizes();
    observeAsMaster("grant.fields", AskCases::grantFields);
    observeAsMaster("grant.ids", m -> words(sequence(m), sequence(m)));
    observeAsMaster("grant.one_token_per_node", AskCases::tokensForEight);
    observeAsMaster("count.replaces", m -> afterChange(m, 1));
    observeAsMaster("count.zero_cancels", m -> afterChange(m, 0));
    observeAsMaster("priority.lower_first", AskCases::firstOfTwoPriorities);
    observeAsMaster("locality.host", m -> nodeLocal(m, "localhost", false));
    observeAsMaster("locality.relaxed", m -> nodeLocal(m, "127.0.0.9", true));
    observeAsMaster("label", m -> verdict(() -> m.ask(labelled())));
    observeAsMaster("blacklist.any", m -> verdict(() -> blacklist(m, List.of("*"), List.of())));
    observeAsMaster("blacklist.host", this::blacklistedHost);
    observeAsMaster("headroom.when_full", AskCases::headroomWhenFull);
    releases();
    observeAsMaster(
        "count.negative", m -> verdict(() -> m.ask(Requests.ask(0, Requests.SMALL, -1))));
  }

  private void sizes() {
    granted("minimum", 1024, 1);
    granted("tiny", 1, 1);
    granted("zero", 0, 0);
    granted("one_over", 1025, 1);
    granted("between_steps", 2500, 3);
    granted("whole_node", 4096, 4);
    granted("above_largest_node", 4097, 1);
    granted("above_maximum", 8193, 1);
    granted("too_many_vcores", 1024, 5);
    granted("negative_memory", -1, 1);
    granted("negative_vcores", 1024, -1);
  }

  private void granted(String label, int megabytes, int vcores) {
    Resource asked = Resource.newInstance(megabytes, vcores);
    observeAsMaster(
        "size." + label, m -> resultOrRefusal(() -> size(m.obtain(asked).getResource())));
  }

  private static String grantFields(Master master) throws Exception {
    master.ask(withPriority(Requests.ask(42, Requests.SMALL, 1), 7));
    Container container = master.awaitGrants(1);
    return words(
        container.getPriority(),
        container.getAllocationRequestId(),
        container.getNodeId(),
        container.getNodeHttpAddress(),
        container.getExecutionType(),
        container.getContainerToken().getKind(),
        master.nodeToken(container).getKind());
  }

  private static long sequence(Master master) throws Exception {
    return master.obtain(Requests.SMALL).getId().getContainerId()
        & ContainerId.CONTAINER_ID_BITMASK;
  }

  private static int tokensForEight(Master master) throws Exception {
    var tokens = new ArrayList<>(master.ask(Requests.ask(0, Requests.SMALL, 8)).getNMTokens());
    Await.RESPONSE.until(
        "eight grants",
        () -> {
          tokens.addAll(master.heartbeat().getNMTokens());
          return master.granted().size() == 8;
        });
    return tokens.size();
  }

  /** Takes the whole cluster, so that later asks wait until one of these two is released. */
  private static List<ContainerId> fill(Master master) throws Exception {
    return List.of(master.obtain(WHOLE_NODE).getId(), master.obtain(WHOLE_NODE).getId());
  }

  /** Asks for three, changes that to {@code count} before any is granted, and counts the grants. */
  private static long afterChange(Master master, int count) throws Exception {
    List<ContainerId> held = fill(master);
    master.ask(Requests.ask(100, Requests.SMALL, 3));
    master.ask(Requests.ask(100, Requests.SMALL, count));
    // This one is served last, so by its grant the others have all been made.
    master.ask(withPriority(Requests.ask(101, Requests.SMALL, 1), 9));
    master.release(held.get(0));
    Await.RESPONSE.value("the last grant", master::heartbeat, r -> grantsFor(master, 101) == 1);
    return grantsFor(master, 100);
  }

  private static long grantsFor(Master master, long askId) {
    return master.granted().stream().filter(c -> c.getAllocationRequestId() == askId).count();
  }

  private static Priority firstOfTwoPriorities(Master master) throws Exception {
    List<ContainerId> held = fill(master);
    master.ask(withPriority(Requests.ask(100, WHOLE_NODE, 1), 20));
    master.ask(withPriority(Requests.ask(101, WHOLE_NODE, 1), 10));
    master.release(held.get(0));
    return master.awaitGrants(3).getPriority();
  }

  private static String nodeLocal(Master master, String host, boolean relax) throws Exception {
    master.ask(row(host, true), row("/default-rack", relax), row(ResourceRequest.ANY, relax));
    return master.awaitGrants(1).getNodeId().getHost();
  }

  private static ResourceRequest row(String place, boolean relax) {
    ResourceRequest row = Requests.ask(0, Requests.SMALL, 1);
    row.setResourceName(place);
    row.setRelaxLocality(relax);
    return row;
  }

  private static ResourceRequest labelled() {
    ResourceRequest ask = Requests.ask(0, Requests.SMALL, 1);
    ask.setNodeLabelExpression("gpu");
    return ask;
  }

  private static ResourceRequest withPriority(ResourceRequest ask, int priority) {
    ask.setPriority(Priority.newInstance(priority));
    return ask;
  }

  private static void blacklist(Master master, List<String> added, List<String> removed)
      throws Exception {
    var change = ResourceBlacklistRequest.newInstance(added, removed);
    master.allocate(AllocateRequest.newBuilder().resourceBlacklistRequest(change).build());
  }

  /** How many grants come while the only host is listed, and then once it is not. */
  private String blacklistedHost(Master master) throws Exception {
    blacklist(master, List.of("localhost"), List.of());
    master.ask(Requests.ask(0, Requests.SMALL, 1));
    // A later application's grant shows that the scheduler has had its chance.
    try (Master other = client.startMaster()) {
      other.obtain(Requests.SMALL);
    }
    master.heartbeat();
    int whileListed = master.granted().size();
    blacklist(master, List.of(), List.of("localhost"));
    master.awaitGrants(1);
    return words(whileListed, master.granted().size());
  }

  private static long headroomWhenFull(Master master) throws Exception {
    fill(master);
    return master.heartbeat().getAvailableResources().getMemorySize();
  }

  private void releases() throws Exception {
    try (Master master = client.startMaster();
        Master other = client.startMaster()) {
      ContainerId unused = master.obtain(Requests.SMALL).getId();
      master.release(unused);
      ContainerStatus status = master.awaitCompletion(unused);
      observe("release.unused", () -> words(status.getState(), status.getExitStatus()));
      attempt("release.again", () -> master.release(unused));
      attempt(
          "release.never_granted",
          () -> master.release(ContainerId.newContainerId(unused.getApplicationAttemptId(), 99)));
      observe("release.reported_once", () -> master.completed().size());

      var task = new Task(this, master, "");
      attempt("release.of_another_application", () -> other.release(task.id()));
      master.release(task.id());
      task.awaitExit();
      observe("release.running", task::awaitStatus);
    }
  }
}
