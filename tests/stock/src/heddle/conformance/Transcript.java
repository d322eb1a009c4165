package heddle.conformance;

import java.nio.file.Path;
import java.util.regex.Pattern;

/** Prints outcomes, with a placeholder for whatever changes from one run to the next. */
final class Transcript {
  private final String root;

  Transcript(Path root) {
    this.root = Pattern.quote(root.toString());
  }

  void print(String name, Object outcome) {
    String user = Pattern.quote(System.getProperty("user.name"));
    String text =
        String.valueOf(outcome)
            .strip()
            .replaceAll("[\\t\\n]+", " ; ")
            .replaceAll(root + "/node-\\d+", "NODE")
            .replaceAll(root, "CLUSTER")
            .replaceAll("usercache/" + user, "usercache/USER")
            .replaceAll("application_\\d+_\\d+", "APPLICATION")
            .replaceAll("container_(e\\d+_)?\\d+_\\d+_\\d+_\\d+", "CONTAINER")
            .replaceAll("localhost:\\d{5}", "localhost:PORT");
    System.out.println(name + "\t" + (text.isEmpty() ? "(empty)" : text));
  }
}
