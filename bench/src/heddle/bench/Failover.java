package heddle.bench;

import heddle.client.Await;
import heddle.client.Client;
import heddle.client.Master;
import heddle.client.Requests;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.ApplicationMasterNotRegisteredException;

/**
 * Fills the store with as many applications as its argument, half of them ended. It then keeps one
 * task running, and asks for one container after another, for ever. It prints the epoch and the
 * time in ms of each grant.
 */
public final class Failover {
  private static final Duration POLL = Duration.ofMillis(5);
  private static final int EPOCH_SHIFT = 40;

  private Failover() {}

  public static void main(String[] args) throws Exception {
    var client = new Client(new YarnConfiguration(), new Await(POLL, Duration.ofMinutes(5)));
    var threads = Executors.newFixedThreadPool(16);
    var fills = IntStream.range(0, Integer.parseInt(args[0])).mapToObj(n -> fill(client, n));
    for (var filled : threads.invokeAll(fills.toList())) {
      filled.get();
    }
    threads.shutdown();

    Master master = client.startMaster();
    master.start(Requests.launch("sleep 3600"));
    while (true) {
      try {
        var id = master.obtain(Requests.SMALL).getId();
        System.out.println((id.getContainerId() >> EPOCH_SHIFT) + " " + System.currentTimeMillis());
        master.release(id);
        Thread.sleep(POLL.toMillis());
      } catch (ApplicationMasterNotRegisteredException e) {
        master.register();
      }
    }
  }

  private static Callable<ApplicationId> fill(Client client, int number) {
    return () -> {
      ApplicationId id = client.submit(client.unmanaged());
      client.awaitMasterToken(id);
      if (number % 2 == 0) {
        client.kill(id);
      }
      return id;
    };
  }
}
