package heddle.client;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;

/** Polls for a condition, up to a deadline. */
public record Await(Duration interval, Duration limit) {
  /** For a cluster's response to one call. */
  public static final Await RESPONSE = new Await(Duration.ofMillis(10), Duration.ofSeconds(30));

  /** For whatever depends on other applications, or on a test. */
  public static final Await JOB = new Await(Duration.ofMillis(100), Duration.ofMinutes(5));

  /** Returns the first value of {@code probe} that is {@code wanted}. */
  public <T> T value(String what, Callable<T> probe, Predicate<T> wanted) throws Exception {
    long deadline = System.nanoTime() + limit.toNanos();
    while (true) {
      T value = probe.call();
      if (wanted.test(value)) {
        return value;
      }
      if (System.nanoTime() - deadline > 0) {
        throw new TimeoutException("waiting for " + what);
      }
      LockSupport.parkNanos(interval.toNanos());
    }
  }

  public void until(String what, Callable<Boolean> condition) throws Exception {
    value(what, condition, holds -> holds);
  }
}
