package heddle.flink;

import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.serialization.SimpleStringEncoder;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Sums 1 to 1000 by their remainders from 3, once the tasks are through a gate. */
public final class Sums {
  private Sums() {}

  /** The arguments are the gate's folder, and the URL of a folder for the sums. */
  public static void main(String[] args) throws Exception {
    String gate = args[0];
    var output = new org.apache.flink.core.fs.Path(args[1]);
    var job = StreamExecutionEnvironment.getExecutionEnvironment();
    job.setRuntimeMode(RuntimeExecutionMode.BATCH).setParallelism(2);
    job.fromSequence(1, 1000)
        .map(number -> pass(gate, number))
        .keyBy(number -> number % 3)
        .sum(0)
        .sinkTo(FileSink.forRowFormat(output, new SimpleStringEncoder<Long>()).build());
    job.execute("sums");
  }

  private static Long pass(String gate, Long number) throws Exception {
    Files.writeString(Path.of(gate, System.getenv("CONTAINER_ID")), "");
    while (!Files.exists(Path.of(gate, "open"))) {
      Thread.sleep(20);
    }
    return number;
  }
}
