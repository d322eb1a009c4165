package heddle.conformance;

import heddle.client.Await;
import heddle.client.Client;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * Makes ordinary, wrong and edge calls on a fresh cluster of two 4 GB nodes, and prints one line
 * per case: its name, a tab and its outcome. Nothing here says which outcome is right.
 *
 * <p>Arguments: the cluster's folder, then the groups to run (by default, all).
 */
public final class Conformance {
  private Conformance() {}

  public static void main(String[] args) throws Exception {
    Path root = Path.of(args[0]);
    var suite =
        new Suite(
            new Client(new YarnConfiguration(), Await.RESPONSE),
            Files.createDirectory(root.resolve("conformance")),
            new Transcript(root));
    List<String> chosen = List.of(args).subList(1, args.length);

    for (Cases group :
        List.of(
            new ClusterCases(suite),
            new SubmitCases(suite),
            new ReportCases(suite),
            new MasterCases(suite),
            new AskCases(suite),
            new ContainerCases(suite),
            new LaunchCases(suite),
            new LocalizationCases(suite),
            new TokenCases(suite),
            new AttemptCases(suite),
            new ExpiryCases(suite))) {
      if (chosen.isEmpty() || chosen.contains(group.name())) {
        group.runToEnd();
      }
    }
  }
}
