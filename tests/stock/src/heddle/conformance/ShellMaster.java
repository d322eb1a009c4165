package heddle.conformance;

import heddle.client.Client;
import heddle.client.Master;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Token;

/**
 * An application whose AM container only hands its credentials to the suite, which then speaks for
 * it. That makes a managed AM as quick to start, and as easy to steer, as an unmanaged one.
 */
final class ShellMaster {
  private static final String SCRIPT =
      """
      attempt=%s/${CONTAINER_ID: -9:2}
      mkdir $attempt.part
      cp $HADOOP_TOKEN_FILE_LOCATION $attempt.part/tokens
      env >$attempt.part/environment
      echo $$ >$attempt.part/pid
      mv $attempt.part $attempt
      until [ -s $attempt/exit ]; do sleep 0.02; done
      exit $(cat $attempt/exit)
      """;

  private final Client client;
  private final Path folder;
  private final ApplicationId id;

  ShellMaster(Cases cases, Consumer<ApplicationSubmissionContext> change) throws Exception {
    client = cases.client;
    folder = Files.createDirectory(cases.newPath("attempts"));
    var context = client.managed(cases.script(SCRIPT.formatted(folder)));
    change.accept(context);
    id = client.submit(context);
  }

  ApplicationId id() {
    return id;
  }

  /** Connects with the token of that attempt, without registering. */
  Master connect(int attempt) throws Exception {
    var credentials =
        Credentials.readTokenStorageFile(file(attempt, "tokens").toFile(), new Configuration());
    var token = credentials.getToken(new Text(""));
    return client.connectMaster(
        id,
        Token.newInstance(
            token.getIdentifier(), token.getKind().toString(), token.getPassword(), ""));
  }

  String variable(int attempt, String name) throws Exception {
    return Files.readAllLines(file(attempt, "environment")).stream()
        .filter(line -> line.startsWith(name + "="))
        .map(line -> line.substring(name.length() + 1))
        .findFirst()
        .orElse("unset");
  }

  boolean isAlive(int attempt) throws Exception {
    return Task.isAlive(Task.readPid(file(attempt, "pid")));
  }

  void exit(int attempt, int status) throws Exception {
    Files.writeString(file(attempt, "exit"), Integer.toString(status));
  }

  /** Waits for the attempt's AM to start. */
  private Path file(int attempt, String name) throws Exception {
    Path started = folder.resolve("%02d".formatted(attempt));
    Cases.awaitFile(started);
    return started.resolve(name);
  }
}
