// Between the public API's messages and the core's values.

#pragma once

#include "cluster/masters.h"
#include "cluster/reports/reports.h"
#include "proto/heddle/api.pb.h"
#include "resourcemanager/links.h"

namespace heddle::resourcemanager::api {

// It has no id yet.
Result<cluster::Submission> ReadSubmission(const v1::SubmitRequest& request,
                                           const cluster::User& user, const ResourceTypes& types);
Result<cluster::AllocateRequest> ReadAllocateRequest(const v1::AllocateRequest& request,
                                                     const ResourceTypes& types);
Result<cluster::ApplicationFilter> ReadFilter(const v1::ListRequest& request);
Result<Resources> ReadSize(const v1::Resources& size, const ResourceTypes& types);
Result<cluster::Launch> ReadCommand(const v1::Command& command);
// It is cut to a century.
Duration FromWire(const google::protobuf::Duration& time);

google::protobuf::Timestamp TimestampOf(Time time);
v1::Resources ToWire(const Resources& amounts, const ResourceTypes& types);
v1::Application ToWire(const cluster::ApplicationReport& report, const ResourceTypes& types,
                       const Links& links);
v1::History ToWire(const cluster::History& history, const ResourceTypes& types);
v1::NodeList ToWire(std::span<const cluster::NodeReport> reports, const ResourceTypes& types);
v1::AllocateResponse ToWire(const cluster::Allocation& allocation, const ResourceTypes& types);

}  // namespace heddle::resourcemanager::api
