package heddle.conformance;

import heddle.client.Master;
import heddle.client.Node;
import heddle.client.Requests;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceProto;
import org.apache.hadoop.yarn.proto.YarnSecurityTokenProtos.ContainerTokenIdentifierProto;

/** Calls with a token that is missing, altered or meant for something else. */
final class TokenCases extends Cases {
  TokenCases(Suite suite) {
    super(suite, "token");
  }

  @Override
  void run() throws Exception {
    masterTokens();
    try (Master master = client.startMaster();
        Master other = client.startMaster()) {
      nodeTokens(master, other);
    }
    observeAsMaster("container.wrong_password", m -> start(m, TokenCases::withWrongPassword));
    observeAsMaster("container.enlarged", m -> start(m, TokenCases::enlarged));
    observeAsMaster("container.missing", m -> start(m, token -> null));
    observeAsMaster("container.for_another_node", TokenCases::startOnWrongNode);
  }

  private void masterTokens() throws Exception {
    register("master.genuine", token -> token);
    register("master.missing", token -> null);
    register("master.wrong_password", TokenCases::withWrongPassword);
    register("master.garbled", token -> withIdentifier(token, new byte[] {-1, -1, -1}));

    ApplicationId id = client.submit(client.unmanaged());
    Token token = client.awaitMasterToken(id);
    observe("master.kind", token::getKind);
    client.kill(id);
    try (Master late = client.connectMaster(id, token)) {
      attempt("master.after_end", late::register);
    }
  }

  private interface Forgery {
    Token apply(Token genuine) throws Exception;
  }

  private void register(String label, Forgery forgery) throws Exception {
    ApplicationId id = client.submit(client.unmanaged());
    try (Master master = client.connectMaster(id, forgery.apply(client.awaitMasterToken(id)))) {
      attempt(label, master::register);
    }
  }

  private void nodeTokens(Master master, Master other) throws Exception {
    // Neither application can have a node to itself, so both hold a token for each.
    Container first = master.obtain(Requests.memory(3072));
    Container second = master.obtain(Requests.memory(3072));
    other.obtain(Requests.SMALL);
    other.obtain(Requests.SMALL);
    Token genuine = master.nodeToken(first);

    try (Node node = other.node(first, other.nodeToken(first))) {
      attempt(
          "node.of_another_application.start",
          () -> node.start(first.getContainerToken(), Requests.launch(IDLE)));
      master.node(first).start(first.getContainerToken(), Requests.launch(IDLE));
      attempt("node.of_another_application.status", () -> node.status(first.getId()));
      attempt("node.of_another_application.stop", () -> node.stop(first.getId()));
    }
    status("node.genuine", master.node(first, genuine), first);
    status("node.missing", master.node(first, null), first);
    status("node.wrong_password", master.node(first, withWrongPassword(genuine)), first);
    status("node.for_another_node", master.node(first, master.nodeToken(second)), first);
  }

  private void status(String label, Node node, Container container) {
    try (node) {
      attempt(label, () -> node.status(container.getId()));
    }
  }

  private static String start(Master master, Forgery forgery) throws Exception {
    Container container = master.obtain(Requests.SMALL);
    Token token = forgery.apply(container.getContainerToken());
    return verdict(() -> master.node(container).start(token, Requests.launch("true")));
  }

  private static String startOnWrongNode(Master master) throws Exception {
    Container here = master.obtain(Requests.memory(3072));
    Container there = master.obtain(Requests.memory(3072));
    return verdict(
        () -> master.node(here).start(there.getContainerToken(), Requests.launch("true")));
  }

  private static Token withWrongPassword(Token token) {
    byte[] password = bytes(token.getPassword());
    password[0] ^= 1;
    return Token.newInstance(
        bytes(token.getIdentifier()), token.getKind(), password, token.getService());
  }

  private static Token enlarged(Token token) throws IOException {
    var identifier = ContainerTokenIdentifierProto.parseFrom(bytes(token.getIdentifier()));
    var larger = identifier.toBuilder().setResource(ResourceProto.newBuilder().setMemory(4096));
    return withIdentifier(token, larger.build().toByteArray());
  }

  private static Token withIdentifier(Token token, byte[] identifier) {
    return Token.newInstance(
        identifier, token.getKind(), bytes(token.getPassword()), token.getService());
  }

  private static byte[] bytes(ByteBuffer buffer) {
    byte[] copy = new byte[buffer.remaining()];
    buffer.duplicate().get(copy);
    return copy;
  }
}
