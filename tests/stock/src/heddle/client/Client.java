package heddle.client;

import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationAttemptsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterNodesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptReport;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.util.Apps;
import org.apache.hadoop.yarn.util.Records;

/** Hadoop's stub for the client protocol, without the pauses and checks that YarnClient adds. */
public final class Client {
  private final Configuration conf;
  private final Await await;
  private final ApplicationClientProtocol rm;

  public Client(Configuration conf, Await await) throws IOException {
    this.conf = conf;
    this.await = await;
    this.rm = ClientRMProxy.createRMProxy(conf, ApplicationClientProtocol.class);
  }

  public ApplicationClientProtocol rm() {
    return rm;
  }

  /** An application, not yet submitted, whose AM is a shell command with one attempt. */
  public ApplicationSubmissionContext managed(String command) throws Exception {
    var context = Records.newRecord(ApplicationSubmissionContext.class);
    context.setApplicationId(
        rm.getNewApplication(GetNewApplicationRequest.newInstance()).getApplicationId());
    context.setAMContainerSpec(Requests.launch(command));
    context.setResource(Requests.SMALL);
    context.setMaxAppAttempts(1);
    return context;
  }

  /** An application, not yet submitted, whose AM runs outside the cluster. */
  public ApplicationSubmissionContext unmanaged() throws Exception {
    var context = managed("");
    context.setUnmanagedAM(true);
    return context;
  }

  public ApplicationId submit(ApplicationSubmissionContext context) throws Exception {
    rm.submitApplication(SubmitApplicationRequest.newInstance(context));
    return context.getApplicationId();
  }

  public ApplicationReport report(ApplicationId id) throws Exception {
    return rm.getApplicationReport(GetApplicationReportRequest.newInstance(id))
        .getApplicationReport();
  }

  /** The application's attempts, oldest first. */
  public List<ApplicationAttemptReport> attempts(ApplicationId id) throws Exception {
    var response = rm.getApplicationAttempts(GetApplicationAttemptsRequest.newInstance(id));
    return response.getApplicationAttemptList().stream()
        .sorted(Comparator.comparing(ApplicationAttemptReport::getApplicationAttemptId))
        .toList();
  }

  public ApplicationReport awaitState(ApplicationId id, YarnApplicationState state)
      throws Exception {
    return await.value(
        "state " + state, () -> report(id), report -> report.getYarnApplicationState() == state);
  }

  public ApplicationReport awaitEnd(ApplicationId id) throws Exception {
    return await.value(
        "the application's end",
        () -> report(id),
        report -> Apps.isApplicationFinalState(report.getYarnApplicationState()));
  }

  public void kill(ApplicationId id) throws Exception {
    var request = KillApplicationRequest.newInstance(id);
    await.until("the kill", () -> rm.forceKillApplication(request).getIsKillCompleted());
    // For an unmanaged application, Hadoop says "completed" before it is.
    awaitEnd(id);
  }

  public List<NodeReport> nodes() throws Exception {
    return rm.getClusterNodes(GetClusterNodesRequest.newInstance()).getNodeReports();
  }

  /** Waits until no node has a container. */
  public void awaitIdle() throws Exception {
    await.until("idle nodes", () -> nodes().stream().allMatch(n -> n.getNumContainers() == 0));
  }

  public Token awaitMasterToken(ApplicationId id) throws Exception {
    return await.value("the AM's token", () -> report(id).getAMRMToken(), Objects::nonNull);
  }

  public Master connectMaster(ApplicationId id, Token token) throws Exception {
    return new Master(conf, await, this, id, token);
  }

  /** Submits an unmanaged application and connects as its AM, without registering. */
  public Master connectMaster(ApplicationSubmissionContext context) throws Exception {
    ApplicationId id = submit(context);
    return connectMaster(id, awaitMasterToken(id));
  }

  /** The registered AM of a new unmanaged application. */
  public Master startMaster() throws Exception {
    Master master = connectMaster(unmanaged());
    master.register();
    return master;
  }
}
