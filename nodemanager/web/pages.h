#pragma once

#include <functional>
#include <map>
#include <optional>

#include "nodemanager/container_manager.h"
#include "rpc/http/server.h"

namespace heddle::nodemanager {

struct Page {
  std::function<Result<rpc::HttpResponse>()> show;
  std::optional<ContainerId> container;  // If set, it is only for those who may see that one.
};

// Hadoop's REST API for a node, with /conf, /jmx and /metrics.
class Pages {
 public:
  Pages(const Config& config, const NodeServices& node, const Applications& applications,
        const ContainerManager& containers)
      : config_(config), node_(node), applications_(applications), containers_(containers) {}

  Result<Page> Find(const rpc::HttpRequest& request) const;

  // Call it when a container is accepted, and when it ends.
  void Count(const hadoop::ContainerStatus& status);

 private:
  using Grants = std::map<ContainerId, hadoop::ContainerTokenIdentifier>;

  Grants LiveGrants() const;
  Resources Used(const Grants& grants) const;
  rpc::HttpResponse ShowInfo() const;
  Result<rpc::HttpResponse> ShowApplications(const rpc::HttpRequest& request,
                                             const std::string& name) const;
  Result<rpc::HttpResponse> ShowContainers(const std::optional<ContainerId>& only) const;
  rpc::HttpResponse ShowBeans(const rpc::HttpRequest& request) const;
  rpc::HttpResponse ShowMetrics() const;

  const Config& config_;
  const NodeServices& node_;
  const Applications& applications_;
  const ContainerManager& containers_;
  const Time started_ = rpc::WallClock();
  int64_t launched_ = 0;
  int64_t completed_ = 0;
  int64_t failed_ = 0;
  int64_t killed_ = 0;
};

}  // namespace heddle::nodemanager
