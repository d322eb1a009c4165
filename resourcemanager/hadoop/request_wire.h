// From Hadoop's requests to the core's commands.

#pragma once

#include <optional>
#include <string>

#include "cluster/masters.h"
#include "cluster/reports/reports.h"
#include "proto/hadoop/client_protocol.pb.h"
#include "proto/hadoop/master_protocol.pb.h"

namespace heddle::resourcemanager {

Result<cluster::Submission> ReadSubmission(const hadoop::ApplicationSubmissionContext& context,
                                           const cluster::User& user, const ResourceTypes& types);

Result<cluster::AllocateRequest> ReadAllocateRequest(const hadoop::AllocateRequest& request,
                                                     const ResourceTypes& types);

// Nothing, if no application can pass.
std::optional<cluster::ApplicationFilter> ReadFilter(const hadoop::GetApplicationsRequest& request,
                                                     const std::string& user);

}  // namespace heddle::resourcemanager
