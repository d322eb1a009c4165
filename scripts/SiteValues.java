import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Prints, as JSON, the value that Hadoop gives each key of each file, or null if it fails. */
public final class SiteValues {
  public static void main(String[] files) throws IOException {
    Map<String, Map<String, String>> results = new TreeMap<>();
    for (String file : files) {
      try {
        results.put(file, read(new Path(file)));
      } catch (RuntimeException refusal) {
        results.put(file, null);
      }
    }
    new ObjectMapper().writeValue(System.out, results);
  }

  private static Map<String, String> read(Path file) {
    // The defaults bind variables, and say which names are old.
    Configuration daemon = new YarnConfiguration();
    daemon.addResource(file);
    Configuration alone = new Configuration(false);
    alone.addResource(file);
    Map<String, String> values = new TreeMap<>();
    for (Map.Entry<String, String> entry : alone) {
      if (!Configuration.isDeprecated(entry.getKey())) {
        values.put(entry.getKey(), daemon.get(entry.getKey()));
      }
    }
    return values;
  }
}
