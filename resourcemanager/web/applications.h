// Applications, attempts and containers, with the fields and types of Hadoop's REST API.

#pragma once

#include "cluster/reports/reports.h"
#include "common/resource_types.h"
#include "resourcemanager/links.h"
#include "rpc/http/json.h"

namespace heddle::resourcemanager::web {

// What every application's description shares.
struct Scene {
  const ResourceTypes& types;
  const Links& links;
  Time now;
  bool aggregates_logs = false;
  std::vector<std::string> left_out;  // Names of fields.
};

rpc::Json DescribeApplication(const cluster::ApplicationReport& report, const Scene& scene);
rpc::Json DescribeTimeout(const cluster::ApplicationReport& report);

// As a list has it. `node` is its AM's.
rpc::Json SummarizeAttempt(const cluster::AttemptReport& attempt, const std::string& user,
                           const std::optional<cluster::NodeReport>& node);
rpc::Json DescribeAttempt(const cluster::AttemptReport& attempt, const Links& links);
rpc::Json DescribeContainer(const cluster::ContainerInfo& container, const Scene& scene);

}  // namespace heddle::resourcemanager::web
