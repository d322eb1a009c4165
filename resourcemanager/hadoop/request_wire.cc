#include "resourcemanager/hadoop/request_wire.h"

#include <algorithm>

#include "common/text.h"
#include "proto/heddle/node.pb.h"
#include "rpc/convert.h"
#include "rpc/security/credentials.h"

namespace heddle::resourcemanager {
namespace {

// Below gRPC's limit, so that it can always be sent on to a node.
constexpr size_t kMaxLaunchBytes = 64 << 20;
constexpr int64_t kMaxLifetimeSeconds = int64_t{1} << 40;

Status ReadAsks(const google::protobuf::RepeatedPtrField<hadoop::ResourceRequest>& rows,
                const ResourceTypes& types, std::vector<cluster::Ask>& asks) {
  asks.reserve(rows.size());
  for (const hadoop::ResourceRequest& row : rows) {
    ASSIGN_OR_RETURN(const Resources size, rpc::FromWire(row.capability(), types));
    asks.push_back({{row.priority().priority(), row.allocation_request_id()},
                    row.resource_name(),
                    size,
                    row.num_containers(),
                    row.relax_locality()});
    if (row.has_node_label_expression()) asks.back().label = row.node_label_expression();
  }
  return {};
}

Status ReadMaster(const hadoop::ApplicationSubmissionContext& context, const ResourceTypes& types,
                  cluster::Submission& submission) {
  RETURN_IF_ERROR(ReadAsks(context.am_container_resource_request(), types, submission.master_asks));
  if (submission.master_asks.empty() && context.has_resource()) {
    ASSIGN_OR_RETURN(submission.master_asks.emplace_back().size,
                     rpc::FromWire(context.resource(), types));
  }
  if (!context.has_am_container_spec()) {
    return {Code::kInvalid, "The submission has no launch context for its AM"};
  }
  RETURN_IF_ERROR(rpc::ParseCredentials(context.am_container_spec().tokens()).status());
  node::Launch launch;
  *launch.mutable_context() = context.am_container_spec();
  submission.master_launch = std::make_shared<const std::string>(launch.SerializeAsString());
  if (submission.master_launch->size() > kMaxLaunchBytes) {
    return Error(Code::kInvalid, "The AM's launch context is over {} bytes", kMaxLaunchBytes);
  }
  return {};
}

}  // namespace

Result<cluster::Submission> ReadSubmission(const hadoop::ApplicationSubmissionContext& context,
                                           const cluster::User& user, const ResourceTypes& types) {
  if (!context.has_application_id()) return Status(Code::kInvalid, "The submission has no id");
  cluster::Submission submission{
      .id = rpc::FromWire(context.application_id()),
      .user = user,
      .name = context.application_name(),
      .type = context.application_type(),
      .queue = context.queue(),
      .tags = {context.application_tags().begin(), context.application_tags().end()},
      .label = context.node_label_expression(),
      .max_attempts = context.max_app_attempts(),
      .keep_containers = context.keep_containers_across_application_attempts(),
      .unmanaged = context.unmanaged_am()};
  if (context.has_priority()) submission.priority = context.priority().priority();
  for (const hadoop::ApplicationACLMap& list : context.am_container_spec().application_acls()) {
    const bool view = list.access_type() == hadoop::APPACCESS_VIEW_APP;
    (view ? submission.access.view : submission.access.modify) = list.acl();
  }
  if (context.attempt_failures_validity_interval() > 0) {
    submission.failure_window = Duration(context.attempt_failures_validity_interval());
  }
  for (const hadoop::ApplicationTimeoutMap& timeout : context.application_timeouts()) {
    submission.lifetime =
        std::chrono::seconds(std::clamp<int64_t>(timeout.timeout(), 0, kMaxLifetimeSeconds));
  }
  if (!submission.unmanaged) RETURN_IF_ERROR(ReadMaster(context, types, submission));
  return submission;
}

Result<cluster::AllocateRequest> ReadAllocateRequest(const hadoop::AllocateRequest& request,
                                                     const ResourceTypes& types) {
  if (request.scheduling_requests_size() > 0) {
    return Status(Code::kUnsupported,
                  "Heddle does not serve scheduling requests with placement constraints");
  }
  const auto& additions = request.blacklist_request().blacklist_additions();
  const auto& removals = request.blacklist_request().blacklist_removals();
  cluster::AllocateRequest command{.response_id = request.response_id(),
                                   .blacklist_additions = {additions.begin(), additions.end()},
                                   .blacklist_removals = {removals.begin(), removals.end()},
                                   .progress = request.progress()};
  RETURN_IF_ERROR(ReadAsks(request.ask(), types, command.asks));
  for (const auto& id : request.release()) command.releases.push_back(rpc::FromWire(id));
  for (const hadoop::UpdateContainerRequest& update : request.update_requests()) {
    ASSIGN_OR_RETURN(const Resources size, rpc::FromWire(update.capability(), types));
    command.resizes.push_back({rpc::FromWire(update.container_id()), update.container_version(),
                               static_cast<cluster::Resize::Kind>(update.update_type()), size});
  }
  if (request.has_tracking_url()) command.tracking_url = request.tracking_url();
  return command;
}

std::optional<cluster::ApplicationFilter> ReadFilter(const hadoop::GetApplicationsRequest& request,
                                                     const std::string& user) {
  cluster::ApplicationFilter filter{
      .users = {request.users().begin(), request.users().end()},
      .queues = {request.queues().begin(), request.queues().end()},
      .tags = {request.application_tags().begin(), request.application_tags().end()}};
  for (const std::string& type : request.application_types()) filter.types.insert(ToLower(type));
  for (const int state : request.application_states()) {
    // No application is ever seen in an earlier state.
    if (state < hadoop::ACCEPTED) continue;
    filter.states.insert(static_cast<cluster::ApplicationState>(state - hadoop::ACCEPTED));
  }
  if (request.application_states_size() > 0 && filter.states.empty()) return std::nullopt;
  if (request.scope() == hadoop::OWN) {
    if (!filter.users.empty() && !filter.users.contains(user)) return std::nullopt;
    filter.users = {user};
  }
  filter.only_viewable = request.scope() == hadoop::VIEWABLE;
  if (request.has_name()) filter.name = request.name();
  if (request.has_start_begin()) filter.submitted_ms.first = request.start_begin();
  if (request.has_start_end()) filter.submitted_ms.second = request.start_end();
  if (request.has_finish_begin()) filter.finished_ms.first = request.finish_begin();
  if (request.has_finish_end()) filter.finished_ms.second = request.finish_end();
  return filter;
}

}  // namespace heddle::resourcemanager
