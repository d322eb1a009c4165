#pragma once

#include "cluster/reports/reports.h"
#include "rpc/http/monitoring.h"

namespace heddle::resourcemanager::web {

// Queues past this many, from the root down, have no beans or series of their own. Those above
// them count their work.
inline constexpr size_t kMaxMonitoredQueues = 1000;

std::vector<rpc::Json> DescribeBeans(const cluster::ClusterReport& report);
// A standby has no `report`.
rpc::Metrics Measure(const cluster::ClusterReport* report);

}  // namespace heddle::resourcemanager::web
