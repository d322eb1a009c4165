package heddle.conformance;

import heddle.client.Master;
import heddle.client.Requests;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;

/** What a container finds when it starts: its environment, its folders and its command. */
final class LaunchCases extends Cases {
  private Master master;

  LaunchCases(Suite suite) {
    super(suite, "launch");
  }

  @Override
  void run() throws Exception {
    try (Master started = client.startMaster()) {
      master = started;
      nodeVariables();
      applicationVariables();
      commands();
      folders();
    }
  }

  private void nodeVariables() throws Exception {
    Map<String, String> found = environment(Map.of());
    for (String name :
        List.of(
            "CONTAINER_ID",
            "HADOOP_CONF_DIR",
            "HADOOP_TOKEN_FILE_LOCATION",
            "HOME",
            "LANG",
            "LOCAL_DIRS",
            "LOCAL_USER_DIRS",
            "LOG_DIRS",
            "MALLOC_ARENA_MAX",
            "NM_HOST",
            "PWD")) {
      observe("node_variable." + name, () -> found.get(name));
    }
    for (String name : List.of("JVM_PID", "NM_HTTP_PORT", "NM_PORT")) {
      observe("node_variable." + name, () -> found.get(name).matches("\\d+"));
    }
    for (String name : List.of("LOGNAME", "USER")) {
      observe("node_variable." + name, () -> found.get(name).equals(USER));
    }
    observe(
        "node_variable.shuffle_port",
        () -> {
          byte[] data = Base64.getDecoder().decode(found.get("NM_AUX_SERVICE_mapreduce_shuffle"));
          return "localhost:" + ByteBuffer.wrap(data).getInt();
        });
    observe("node_variable.not_whitelisted", () -> found.get("SPARK_HOME"));
  }

  private void applicationVariables() throws Exception {
    Map<String, String> given =
        Map.ofEntries(
            Map.entry("PLAIN", "two  words"),
            Map.entry("EMPTY", ""),
            Map.entry("UNICODE", "fil d'Écosse"),
            Map.entry("A_CHAINED", "${M_CHAINED}a"),
            Map.entry("M_CHAINED", "$Z_CHAINED-m"),
            Map.entry("Z_CHAINED", "z"),
            Map.entry("UNDEFINED", "[$NOWHERE]"),
            Map.entry("MARKERS", "{{PWD}}<CPS><LOG_DIR>"),
            Map.entry("STAR", "/etc/*"),
            Map.entry("SUBSTITUTION", "$(echo ran)"),
            Map.entry("QUOTES", "a\"b\"c \\\"d\\\" \\$e"),
            Map.entry("LANG", "$LANG-extended"),
            Map.entry("HADOOP_CONF_DIR", "/own"),
            Map.entry("HOME", "/own"),
            Map.entry("CONTAINER_ID", "own"));
    Map<String, String> found = environment(given);
    for (String name : new TreeSet<>(given.keySet())) {
      observe("own_variable." + name, () -> found.get(name));
    }
  }

  private Map<String, String> environment(Map<String, String> given) throws Exception {
    var launch = Requests.launch("env -0");
    launch.setEnvironment(given);
    return Arrays.stream(output(master, launch).split("\0"))
        .map(entry -> entry.split("=", 2))
        .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
  }

  private void commands() {
    command("joined", "printf", "[%s]", "a b", "c");
    command("markers", "echo <LOG_DIR> a<CPS>b {{NM_HOST}} c}}");
    command("add_opens", "echo <ADD_OPENS>");
    command("expanded_once", "V=inner; echo [$V]");
    command("expanded_twice", "V=inner; echo [\\$V]");
    command("single_quotes", "printf [%s] 'a  b' '$NM_HOST' '\\$NM_HOST'");
    command("double_quotes", "printf [%s] \\\"a  b\\\" c\"d\"");
    command("pipeline", "false | echo piped; false; echo continued");
  }

  private void command(String label, String... words) {
    observe("command." + label, () -> output(master, Requests.launch(words)));
  }

  private void folders() throws Exception {
    shell("folder.working", "pwd -P; test -d tmp && echo has tmp");
    shell("folder.logs", "cd $LOG_DIRS && ls prelaunch.*");
    shell("session.own", "test $(cut -d' ' -f6 /proc/$$/stat) = $JVM_PID && echo leader");
    shell("credentials.none", "od -An -c $HADOOP_TOKEN_FILE_LOCATION | tr -d ' '");
    observe("credentials.passed_on", this::secretInContainer);
  }

  private void shell(String label, String text) {
    observe(label, () -> output(master, Requests.launch(script(text))));
  }

  private String secretInContainer() throws Exception {
    var credentials = new Credentials();
    credentials.addSecretKey(new Text("pattern"), "twill".getBytes(StandardCharsets.UTF_8));
    var bytes = new ByteArrayOutputStream();
    credentials.writeTokenStorageToStream(new DataOutputStream(bytes));

    Path copy = newPath("tokens");
    var launch = Requests.launch("cp $HADOOP_TOKEN_FILE_LOCATION " + copy);
    launch.setTokens(ByteBuffer.wrap(bytes.toByteArray()));
    output(master, launch);
    var received = Credentials.readTokenStorageFile(copy.toFile(), new Configuration());
    return new String(received.getSecretKey(new Text("pattern")), StandardCharsets.UTF_8);
  }
}
