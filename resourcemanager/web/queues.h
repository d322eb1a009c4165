#pragma once

#include "cluster/reports/reports.h"
#include "cluster/settings.h"
#include "rpc/http/json.h"

namespace heddle::resourcemanager::web {

// The queues, in the form that Hadoop's REST API has for the site's scheduler.
rpc::Json DescribeScheduler(const cluster::ClusterReport& report,
                            const cluster::Settings& settings);

}  // namespace heddle::resourcemanager::web
