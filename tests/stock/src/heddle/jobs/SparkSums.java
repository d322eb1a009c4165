package heddle.jobs;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/** Sums the numbers below 1,000 by their remainder modulo 3. Its argument is the result's file. */
public final class SparkSums {
  private SparkSums() {}

  public static void main(String[] args) throws Exception {
    try (var spark = new JavaSparkContext()) {
      var sums =
          spark
              .parallelize(IntStream.range(0, 1000).boxed().toList(), 4)
              .mapToPair(number -> new Tuple2<>(number % 3, number))
              .reduceByKey(Integer::sum)
              .collectAsMap();
      Files.writeString(Path.of(args[0]), new TreeMap<>(sums).toString());
    }
  }
}
