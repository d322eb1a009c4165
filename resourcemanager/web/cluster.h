// Nodes and totals, with the fields and types of Hadoop's REST API.

#pragma once

#include "cluster/reports/reports.h"
#include "common/resource_types.h"
#include "rpc/http/json.h"

namespace heddle::resourcemanager::web {

rpc::Json DescribeAmounts(const Resources& amounts, const ResourceTypes& types);
std::string StateOf(const cluster::NodeReport& node);
rpc::Json DescribeNode(const cluster::NodeReport& node, const ResourceTypes& types);
rpc::Json DescribeTotals(const cluster::ClusterReport& report, const ResourceTypes& types);

// Over the queue and those beneath it. With no `state`, in all.
int64_t CountApplications(const cluster::QueueReport& queue,
                          std::optional<cluster::ApplicationState> state = std::nullopt);

}  // namespace heddle::resourcemanager::web
