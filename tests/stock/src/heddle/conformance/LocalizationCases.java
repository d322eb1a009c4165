package heddle.conformance;

import heddle.client.Await;
import heddle.client.Master;
import heddle.client.Requests;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.hadoop.util.Shell;
import org.apache.hadoop.yarn.api.protocolrecords.GetLocalizationStatusesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.ResourceLocalizationRequest;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.LocalResourceType;
import org.apache.hadoop.yarn.api.records.LocalResourceVisibility;
import org.apache.hadoop.yarn.api.records.URL;

/** Files and archives of each type and visibility, as the container then sees them. */
final class LocalizationCases extends Cases {
  private static final String TREE = "find -L r -type f ! -name '.*.crc' | sort";

  private Master master;

  LocalizationCases(Suite suite) {
    super(suite, "localize");
  }

  @Override
  void run() throws Exception {
    try (Master started = client.startMaster()) {
      master = started;
      visibilities();
      archives();
      linkNames();
      failures();
      whileRunning();
    }
  }

  private void visibilities() throws Exception {
    // The folder below the cache has a name of the NodeManager's choosing.
    String where = "readlink -f r | sed 's,filecache/.*/,filecache/N/,'";
    for (var visibility : LocalResourceVisibility.values()) {
      String label = visibility.name().toLowerCase(Locale.ROOT);
      var file = resource(file(), LocalResourceType.FILE, visibility);
      see(label + ".file", "r", file, "cat r; stat -L -c ' %a' r; " + where);
      var archive = resource(archive("a.tar.gz"), LocalResourceType.ARCHIVE, visibility);
      see(label + ".archive", "r", archive, "stat -L -c %a r r/lib r/lib/b.txt; " + where);
    }
  }

  private void archives() throws Exception {
    for (String name : List.of("a.zip", "a.jar", "a.tar", "a.tgz", "A.TAR.GZ")) {
      see("archive." + name, "r", resource(archive(name), LocalResourceType.ARCHIVE), TREE);
    }
    see("archive.other_suffix", "r", resource(file(), LocalResourceType.ARCHIVE), "cat r");
    see("archive.as_file", "r", resource(archive("a.zip"), LocalResourceType.FILE), TREE);
    for (String name : List.of("a.jar", "a.zip")) {
      var resource = resource(archive(name), LocalResourceType.PATTERN);
      resource.setPattern("(?:classes/|lib/).*");
      see("pattern." + name, "r", resource, TREE);
    }
    see("folder", "r", resource(folder(), LocalResourceType.FILE), TREE);
  }

  private void linkNames() throws Exception {
    var file = resource(file(), LocalResourceType.FILE);
    see("link.nested", "in/side/r", file, "cat in/side/r");
    see("link.with_space", "r r", file, "cat 'r r'");
    see("link.wildcard", "r/*", resource(folder(), LocalResourceType.FILE), "ls -d a.txt lib");

    Path odd = Files.writeString(newPath("odd name+%.txt"), "odd");
    see("source.odd_name", "r", resource(odd, LocalResourceType.FILE), "cat r");
    var wrongSize = resource(file(), LocalResourceType.FILE);
    wrongSize.setSize(1);
    see("source.wrong_size", "r", wrongSize, "cat r");
  }

  private void failures() throws Exception {
    Path removed = file();
    var missing = resource(removed, LocalResourceType.FILE);
    Files.delete(removed);
    see("failure.missing", "r", missing, "cat r");

    var stale = resource(file(), LocalResourceType.FILE);
    stale.setTimestamp(stale.getTimestamp() - 1);
    see("failure.changed", "r", stale, "cat r");

    var secret = withMode(file(), "rw-------");
    var exposed = resource(secret, LocalResourceType.FILE, LocalResourceVisibility.PUBLIC);
    see("failure.public_but_unreadable", "r", exposed, "cat r");

    var foreign = resource(file(), LocalResourceType.FILE);
    foreign.setResource(URL.newInstance("nosuchfs", null, -1, "/a.txt"));
    see("failure.unknown_scheme", "r", foreign, "cat r");

    Path corrupt = Files.writeString(newPath("a.tar.gz"), "not an archive");
    see("failure.corrupt_archive", "r", resource(corrupt, LocalResourceType.ARCHIVE), TREE);
    see("failure.escaping_entry", "r", resource(escapingZip(), LocalResourceType.ARCHIVE), TREE);
  }

  private void whileRunning() throws Exception {
    Path seen = newPath("seen");
    String copy = "(until [ -e late ]; do sleep 0.05; done; %s) &";
    var task = new Task(this, master, copy.formatted(Task.publish("$(cat late)", seen)));
    var node = task.node().nm();
    var resources = Map.of("late", resource(file(), LocalResourceType.FILE));
    var request = ResourceLocalizationRequest.newInstance(task.id(), resources);
    attempt("running.request", () -> node.localize(request));
    awaitFile(seen);
    observe("running.content", () -> Files.readString(seen).strip());

    var stale = resource(file(), LocalResourceType.FILE);
    stale.setTimestamp(1);
    node.localize(ResourceLocalizationRequest.newInstance(task.id(), Map.of("stale", stale)));
    var question = GetLocalizationStatusesRequest.newInstance(List.of(task.id()));
    Callable<List<String>> states =
        () ->
            node.getLocalizationStatuses(question).getLocalizationStatuses().get(task.id()).stream()
                .map(each -> each.getResourceKey() + "=" + each.getLocalizationState())
                .sorted()
                .toList();
    observe(
        "running.states",
        () -> Await.RESPONSE.value("both", states, all -> !all.toString().contains("PENDING")));
    observe("running.survives_a_failure", task::isAlive);
    task.node().stop(task.id());
    task.awaitStatus();
    attempt("running.after_end", () -> node.localize(request));
  }

  /** Prints what {@code text} prints in a container that has the resource under {@code link}. */
  private void see(String label, String link, LocalResource resource, String text)
      throws Exception {
    var launch = Requests.launch(script(text));
    launch.setLocalResources(Map.of(link, resource));
    observe(label, () -> output(master, launch));
  }

  private static LocalResource resource(Path source, LocalResourceType type) throws IOException {
    return resource(source, type, LocalResourceVisibility.APPLICATION);
  }

  private static LocalResource resource(
      Path source, LocalResourceType type, LocalResourceVisibility visibility) throws IOException {
    long modified = Files.getLastModifiedTime(source).toMillis();
    URL url = URL.newInstance("file", null, -1, source.toString());
    return LocalResource.newInstance(url, type, visibility, Files.size(source), modified);
  }

  private Path file() throws IOException {
    return withMode(Files.writeString(newPath("a.txt"), "thread"), "rw-r--r--");
  }

  private Path folder() throws IOException {
    Path folder = Files.createDirectories(newPath("tree").resolve("lib")).getParent();
    Files.writeString(folder.resolve("a.txt"), "warp");
    Files.writeString(folder.resolve("lib/b.txt"), "weft");
    return folder;
  }

  /** Packs {@link #folder} in the format that the name's suffix stands for. */
  private Path archive(String name) throws Exception {
    Path archive = newPath(name);
    if (name.endsWith(".zip") || name.endsWith(".jar")) {
      zip(archive, "a.txt", "lib/b.txt");
    } else {
      String flags = name.endsWith(".tar") ? "-cf" : "-czf";
      Shell.execCommand(
          "tar", "-C", folder().toString(), flags, archive.toString(), "a.txt", "lib");
    }
    return withMode(archive, "rw-r--r--");
  }

  private Path escapingZip() throws IOException {
    return zip(newPath("a.zip"), "a.txt", "../escaped.txt");
  }

  private static Path zip(Path archive, String... entries) throws IOException {
    try (var out = new ZipOutputStream(Files.newOutputStream(archive))) {
      for (String entry : entries) {
        out.putNextEntry(new ZipEntry(entry));
        out.write(entry.getBytes(StandardCharsets.UTF_8));
      }
    }
    return archive;
  }
}
