package heddle.bench;

import heddle.client.Await;
import heddle.client.Client;
import heddle.client.Master;
import heddle.client.Requests;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * Times one request at a time on an idle cluster, and prints each sample in nanoseconds.
 *
 * <p>Arguments: rounds of warm-up, samples, microseconds between polls, and Hadoop's heartbeat
 * interval in milliseconds.
 */
public final class Latency {
  private static final Duration LIMIT = Duration.ofMinutes(1);
  private static final Duration SETTLE = Duration.ofMillis(100);
  private static final int WARM_UP_CALLS = 20_000;

  private final int warmUp;
  private final int samples;
  private final Duration heartbeat;
  private final Client client;

  /** Prepares, calls {@code pause}, and then returns the nanoseconds that one request takes. */
  private interface Round {
    long time(Runnable pause) throws Exception;
  }

  private Latency(String[] args) throws IOException {
    warmUp = Integer.parseInt(args[0]);
    samples = Integer.parseInt(args[1]);
    var poll = new Await(Duration.ofNanos(1000 * Long.parseLong(args[2])), LIMIT);
    heartbeat = Duration.ofMillis(Long.parseLong(args[3]));
    client = new Client(new YarnConfiguration(), poll);
  }

  public static void main(String[] args) throws Exception {
    new Latency(args).run();
  }

  private void run() throws Exception {
    try (var doorbell = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      doorbell.setSoTimeout((int) LIMIT.toMillis());
      measure("submit", pause -> submitToRunning(doorbell, pause));
      try (Master master = client.startMaster()) {
        measure("start", pause -> startToRunning(master, doorbell, pause));
      }
    }
    try (Master master = client.startMaster()) {
      // Polling warms the JIT on both sides. Without this, the peer that needs fewer polls would
      // be measured through a colder client.
      for (int i = 0; i < WARM_UP_CALLS; i++) {
        master.heartbeat();
      }
      measure("call", pause -> emptyCall(master, pause));
      measure("ask", pause -> askToGrant(master, pause));
    }
  }

  private void measure(String kind, Round round) throws Exception {
    for (int i = 0; i < warmUp; i++) {
      round.time(() -> {});
    }
    for (int i = 0; i < samples; i++) {
      System.out.println(kind + " " + round.time(this::pause));
    }
  }

  /**
   * Lets the last round's clean-up finish. The length varies because a round ends on a heartbeat,
   * and a fixed pause would start every sample at the same point between two.
   */
  private void pause() {
    LockSupport.parkNanos(
        SETTLE.toNanos() + ThreadLocalRandom.current().nextLong(heartbeat.toNanos()));
  }

  /** A command whose first act is to connect to this process, so no polling blurs the moment. */
  private static String ring(ServerSocket doorbell) {
    String host = doorbell.getInetAddress().getHostAddress();
    return ": >/dev/tcp/" + host + "/" + doorbell.getLocalPort();
  }

  private static long startToRunning(Master master, ServerSocket doorbell, Runnable pause)
      throws Exception {
    Container container = master.obtain(Requests.SMALL);
    var node = master.node(container);
    var launch = Requests.launch(ring(doorbell));
    pause.run();

    long start = System.nanoTime();
    node.start(container.getContainerToken(), launch);
    doorbell.accept().close();
    long elapsed = System.nanoTime() - start;

    master.awaitCompletion(container.getId());
    return elapsed;
  }

  private long submitToRunning(ServerSocket doorbell, Runnable pause) throws Exception {
    var context = client.managed(ring(doorbell));
    pause.run();

    long start = System.nanoTime();
    ApplicationId id = client.submit(context);
    doorbell.accept().close();
    long elapsed = System.nanoTime() - start;

    client.awaitEnd(id);
    client.awaitIdle();
    return elapsed;
  }

  /** The least that an ask could take through this client. */
  private static long emptyCall(Master master, Runnable pause) throws Exception {
    pause.run();

    long start = System.nanoTime();
    master.heartbeat();
    return System.nanoTime() - start;
  }

  private static long askToGrant(Master master, Runnable pause) throws Exception {
    pause.run();

    long start = System.nanoTime();
    Container container = master.obtain(Requests.SMALL);
    long elapsed = System.nanoTime() - start;

    master.release(container.getId());
    return elapsed;
  }
}
