package heddle.client;

import java.util.HashMap;
import java.util.List;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;

/** Short ways to write the records that calls carry. */
public final class Requests {
  /** The smallest container under default settings. */
  public static final Resource SMALL = memory(1024);

  private Requests() {}

  /** That much memory, and one vcore. */
  public static Resource memory(int megabytes) {
    return Resource.newInstance(megabytes, 1);
  }

  public static ContainerLaunchContext launch(String... words) {
    return ContainerLaunchContext.newInstance(
        new HashMap<>(), new HashMap<>(), List.of(words), new HashMap<>(), null, new HashMap<>());
  }

  /** An ask for containers anywhere. */
  public static ResourceRequest ask(long id, Resource size, int count) {
    return ResourceRequest.newBuilder()
        .allocationRequestId(id)
        .priority(Priority.newInstance(1))
        .resourceName(ResourceRequest.ANY)
        .capability(size)
        .numContainers(count)
        .build();
  }
}
