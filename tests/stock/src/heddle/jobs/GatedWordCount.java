package heddle.jobs;

import heddle.client.Await;
import java.io.File;
import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.map.TokenCounterMapper;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;
import org.apache.hadoop.util.GenericOptionsParser;

/** A word count whose maps wait at the harness's gate. Arguments: GATE INPUT OUTPUT. */
public final class GatedWordCount {
  private static final String GATE = "heddle.gate";

  private GatedWordCount() {}

  /** Reports its container, then waits for the gate to open. */
  public static final class GatedMapper extends TokenCounterMapper {
    @Override
    protected void setup(Context context) throws IOException {
      String gate = context.getConfiguration().get(GATE);
      new File(gate, System.getenv("CONTAINER_ID")).createNewFile();
      try {
        var own = new File(gate, "open-" + System.getenv("CONTAINER_ID"));
        Await.JOB.until("the gate to open", () -> own.exists() || new File(gate, "open").exists());
      } catch (Exception e) {
        throw new IOException(e);
      }
    }
  }

  public static void main(String[] args) throws Exception {
    var options = new GenericOptionsParser(args);
    String[] paths = options.getRemainingArgs();

    Job job = Job.getInstance(options.getConfiguration(), "gated word count");
    job.getConfiguration().set(GATE, paths[0]);
    job.setJarByClass(GatedWordCount.class);
    job.setMapperClass(GatedMapper.class);
    job.setReducerClass(IntSumReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
    // A second copy of a waiting map would look like a retry.
    job.setSpeculativeExecution(false);
    FileInputFormat.addInputPath(job, new Path(paths[1]));
    FileOutputFormat.setOutputPath(job, new Path(paths[2]));
    System.exit(job.waitForCompletion(true) ? 0 : 1);
  }
}
