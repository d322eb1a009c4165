package heddle.bench;

import heddle.client.Await;
import heddle.client.Client;
import heddle.client.Master;
import heddle.client.Requests;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * Does one kind of work on several threads until it is killed, and keeps printing how much is
 * done. Arguments: the kind, the number of threads, and the milliseconds between lines.
 */
public final class Throughput {
  private static final Duration POLL = Duration.ofMillis(5);
  private static final int GRANTS_AT_ONCE = 250;
  private static final int CONTAINERS_AT_ONCE = 8;

  private final Await await = new Await(POLL, Duration.ofMinutes(1));
  private final LongAdder done = new LongAdder();

  private Throughput() {}

  public static void main(String[] args) throws Exception {
    var work = new Throughput();
    for (int i = 0; i < Integer.parseInt(args[1]); i++) {
      var client = new Client(new YarnConfiguration(), work.await);
      start(
          switch (args[0]) {
            case "grants" -> () -> work.takeGrants(client);
            case "containers" -> () -> work.runContainers(client);
            default -> () -> work.submit(client);
          });
    }
    while (true) {
      System.out.println(work.done.sum());
      Thread.sleep(Long.parseLong(args[2]));
    }
  }

  private static void start(Callable<Void> task) {
    Runnable body =
        () -> {
          try {
            task.call();
          } catch (Exception failure) {
            failure.printStackTrace();
            System.exit(1);
          }
        };
    new Thread(body).start();
  }

  /** Each call gives back what the last one got. */
  private Void takeGrants(Client client) throws Exception {
    Master master = client.startMaster();
    var ask = Requests.ask(0, Requests.SMALL, GRANTS_AT_ONCE);
    List<Container> held = List.of();
    while (true) {
      var request = AllocateRequest.newBuilder().askList(List.of(ask));
      request.releaseList(held.stream().map(Container::getId).toList());
      held = master.allocate(request.build()).getAllocatedContainers();
      done.add(held.size());
      master.granted().clear();
      master.completed().clear();
      if (held.isEmpty()) {
        LockSupport.parkNanos(POLL.toNanos());
      }
    }
  }

  /** Each container that ends is replaced. */
  private Void runContainers(Client client) throws Exception {
    Master master = client.startMaster();
    int lacking = CONTAINERS_AT_ONCE;
    for (long id = 1; ; id++) {
      var response =
          lacking > 0 ? master.ask(Requests.ask(id, Requests.SMALL, lacking)) : master.heartbeat();
      for (Container container : response.getAllocatedContainers()) {
        master.node(container).start(container.getContainerToken(), Requests.launch("true"));
      }
      for (ContainerStatus status : response.getCompletedContainersStatuses()) {
        if (status.getExitStatus() != 0) {
          throw new IllegalStateException(status.toString());
        }
      }
      lacking = response.getCompletedContainersStatuses().size();
      done.add(lacking);
      if (lacking == 0) {
        LockSupport.parkNanos(POLL.toNanos());
      }
    }
  }

  /** Hadoop answers before it has stored an application, so YarnClient too looks at the state. */
  private Void submit(Client client) throws Exception {
    while (true) {
      var id = client.submit(client.managed("true"));
      await.value(
          "the store",
          () -> client.report(id).getYarnApplicationState(),
          state -> state.compareTo(YarnApplicationState.NEW_SAVING) > 0);
      done.increment();
    }
  }
}
