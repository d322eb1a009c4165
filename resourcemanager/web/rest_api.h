#pragma once

#include <string>
#include <vector>

#include "resourcemanager/core.h"
#include "resourcemanager/web/call.h"
#include "rpc/net/worker_pool.h"

namespace heddle::resourcemanager::web {

struct Scene;

// Hadoop's REST API, /jmx and /metrics. Answers are put into text on threads of their own, so
// that a long one does not hold up grants.
class RestApi {
 public:
  RestApi(Core& core, bool aggregates_logs) : core_(core), aggregates_logs_(aggregates_logs) {}

  void Answer(Call call);

 private:
  using Render = absl::AnyInvocable<rpc::HttpResponse()>;

  void GetTotals(Call call);
  void GetScheduler(Call call);
  void GetBeans(Call call);
  void GetMetrics(Call call);
  void GetUser(Call call);
  void GetNodes(Call call);
  void GetNode(Call call);
  void GetApplications(Call call);
  void GetStatistics(Call call);
  void GetApplication(Call call);
  void GetPart(Call call);
  void GetAttempts(Call call);
  void GetAttempt(Call call);
  void GetContainers(Call call);
  void GetContainer(Call call);
  void NewApplication(Call call);
  void Submit(Call call);
  void SetPart(Call call);

  // `command` takes the cluster and the caller. `render` makes the answer of its result.
  template <typename Command, typename Describe>
  void Run(Call call, Command command, Describe render);
  template <typename Describe>
  void ReadCluster(Call call, Describe render);
  void Send(Call call, Result<Render> render);
  Scene SceneOf(std::vector<std::string> left_out = {}) const;

  Core& core_;
  const bool aggregates_logs_;
  rpc::WorkerPool renderer_{2};
};

}  // namespace heddle::resourcemanager::web
