#include "resourcemanager/api/wire.h"

#include <algorithm>
#include <cmath>

#include <absl/strings/ascii.h>
#include <google/protobuf/util/time_util.h>

#include "common/container_files.h"
#include "common/text.h"
#include "proto/heddle/node.pb.h"
#include "resourcemanager/hadoop/report_wire.h"
#include "rpc/convert.h"

namespace heddle::resourcemanager::api {
namespace {

using rpc::ValidUtf8;

constexpr size_t kMaxCommandBytes = 64 << 20;

bool IsVariableName(const std::string& name) {
  const auto fits = [](char byte) { return absl::ascii_isalnum(byte) || byte == '_'; };
  return !name.empty() && !absl::ascii_isdigit(name[0]) && std::ranges::all_of(name, fits);
}

google::protobuf::Duration DurationOf(double seconds) {
  return google::protobuf::util::TimeUtil::MillisecondsToDuration(std::llround(1000 * seconds));
}

v1::WaitReason ReasonOf(const scheduler::WaitReason& reason, const ResourceTypes& types) {
  v1::WaitReason wire;
  wire.set_kind(std::string(reason.KindName()));
  wire.set_text(ValidUtf8(reason.Describe(types)));
  wire.set_setting(ValidUtf8(reason.setting));
  wire.set_queue(ValidUtf8(reason.queue));
  wire.set_user(ValidUtf8(reason.user));
  wire.set_label(reason.label);
  *wire.mutable_size() = ToWire(reason.size, types);
  for (int type = 0; type < types.size() && reason.HasAmounts(); ++type) {
    if (reason.limit[type] > ResourceTypes::kMaxAmount) continue;
    (*wire.mutable_limit())[types[type].name] = reason.limit[type];
    (*wire.mutable_in_use())[types[type].name] = reason.in_use[type];
  }
  wire.set_count(static_cast<int32_t>(reason.count));
  wire.set_count_limit(static_cast<int32_t>(reason.count_limit));
  wire.set_reserved_node(reason.reserved_node);
  wire.set_place(reason.place);
  wire.set_line_length(reason.line_length);
  for (const scheduler::WaitReason::Holder& holder : reason.holders) {
    v1::WaitReason::Holder& each = *wire.add_holders();
    each.set_application_id(holder.id.ToString());
    each.set_user(ValidUtf8(holder.user));
    each.set_queue(ValidUtf8(holder.queue));
    *each.mutable_used() = ToWire(holder.used, types);
    *each.mutable_held_for() = DurationOf(Seconds(holder.held_for));
  }
  return wire;
}

void AddHistory(const cluster::ApplicationReport& report, const ResourceTypes& types,
                v1::Application& wire) {
  const scheduler::TrackRecord& record = report.record;
  if (report.launch_time != Time()) *wire.mutable_launch_time() = TimestampOf(report.launch_time);
  if (record.startup) *wire.mutable_startup() = DurationOf(Seconds(*record.startup));
  if (report.master_size) *wire.mutable_master_size() = ToWire(*report.master_size, types);
  const Time exit_time = report.attempt.finish_time;
  if (exit_time != Time() && record.first_launched_at != kNever && !record.ended.empty()) {
    // The report's times are the wall clock's, and the record's are not.
    const Duration worked = record.last_active - record.first_launched_at;
    *wire.mutable_wind_down() =
        DurationOf(std::max(0.0, Seconds(exit_time - report.launch_time - worked)));
  }
  Time start = record.first_launched_at;
  for (const scheduler::TaskGroup& group : record.ended)
    start = std::min(start, group.first_granted);
  for (const scheduler::TaskGroup& group : record.ended) {
    v1::TaskGroup& tasks = *wire.add_tasks();
    const auto count = static_cast<double>(group.count);
    const double mean = group.seconds / count;
    tasks.set_priority(group.priority);
    *tasks.mutable_size() = ToWire(group.size, types);
    tasks.set_count(group.count);
    *tasks.mutable_mean() = DurationOf(mean);
    *tasks.mutable_deviation() =
        DurationOf(std::sqrt(std::max(0.0, group.square_seconds / count - mean * mean)));
    *tasks.mutable_first_granted() = DurationOf(Seconds(group.first_granted - start));
  }
}

}  // namespace

Result<Resources> ReadSize(const v1::Resources& size, const ResourceTypes& types) {
  Resources amounts(size.memory_mb(), size.vcores());
  for (const auto& [name, amount] : size.other()) {
    const int type = types.Find(name).value_or(0);
    if (type < 2) {
      return Error(Code::kInvalidResourceRequest, "'{}' is not in yarn.resource-types",
                   Truncate(name, 200));
    }
    ASSIGN_OR_RETURN(amounts[type], types.Convert(type, amount, ""));
  }
  return amounts;
}

google::protobuf::Timestamp TimestampOf(Time time) {
  return google::protobuf::util::TimeUtil::MillisecondsToTimestamp(EpochMs(time));
}

Result<cluster::Launch> ReadCommand(const v1::Command& command) {
  if (command.argv_size() == 0) return Status(Code::kInvalid, "The command has no argv");
  if (command.ByteSizeLong() > kMaxCommandBytes) {
    return Error(Code::kInvalid, "The command is over {} bytes", kMaxCommandBytes);
  }
  node::Launch launch;
  *launch.mutable_argv() = command.argv();
  for (const auto& [name, value] : command.environment()) {
    if (!IsVariableName(name)) {
      return Error(Code::kInvalid, "'{}' is not a variable's name: use letters, digits and _",
                   Truncate(name, 200));
    }
    hadoop::StringBytesMap& variable = *launch.add_literal_environment();
    variable.set_key(name);
    variable.set_value(value);
  }
  for (const v1::Command::File& file : command.files()) {
    RETURN_IF_ERROR(CheckResourceName(file.name()));
    if (file.unpack() && !IsArchiveName(file.path())) {
      return Error(Code::kInvalid, "{} is not a .zip, .jar, .tar, .tar.gz or .tgz",
                   Truncate(file.path(), 4096));
    }
    hadoop::StringLocalResourceMap& entry = *launch.mutable_context()->add_local_resources();
    entry.set_key(file.name());
    hadoop::LocalResource& resource = *entry.mutable_value();
    resource.mutable_resource()->set_scheme("file");
    resource.mutable_resource()->set_file(file.path());
    resource.set_type(file.unpack() ? hadoop::ARCHIVE : hadoop::FILE);
    resource.set_visibility(hadoop::APPLICATION);
  }
  return std::make_shared<const std::string>(launch.SerializeAsString());
}

Result<cluster::Submission> ReadSubmission(const v1::SubmitRequest& request,
                                           const cluster::User& user, const ResourceTypes& types) {
  cluster::Submission submission{.user = user,
                                 .name = request.name().empty() ? "N/A" : request.name(),
                                 .type = request.type().empty() ? "HEDDLE" : request.type(),
                                 .queue = request.queue(),
                                 .tags = {request.tags().begin(), request.tags().end()},
                                 .label = request.label(),
                                 .max_attempts = request.max_attempts(),
                                 .unmanaged = !request.has_master()};
  if (request.priority() != 0) submission.priority = request.priority();
  if (request.has_master()) {
    ASSIGN_OR_RETURN(submission.master_launch, ReadCommand(request.master()));
    ASSIGN_OR_RETURN(submission.master_asks.emplace_back().size,
                     ReadSize(request.master_size(), types));
  }
  return submission;
}

Result<cluster::AllocateRequest> ReadAllocateRequest(const v1::AllocateRequest& request,
                                                     const ResourceTypes& types) {
  cluster::AllocateRequest command{.response_id = request.response_id(),
                                   .progress = request.progress()};
  for (const v1::Ask& row : request.asks()) {
    cluster::Ask& ask = command.asks.emplace_back();
    ask.key = {row.priority(), row.request_id()};
    if (!row.location().empty()) ask.location = row.location();
    ASSIGN_OR_RETURN(ask.size, ReadSize(row.size(), types));
    ask.count = row.count();
    ask.relax_locality = !row.strict();
  }
  for (const std::string& id : request.release()) {
    ASSIGN_OR_RETURN(command.releases.emplace_back(), ContainerId::Parse(id));
  }
  return command;
}

Result<cluster::ApplicationFilter> ReadFilter(const v1::ListRequest& request) {
  cluster::ApplicationFilter filter{.users = {request.users().begin(), request.users().end()},
                                    .queues = {request.queues().begin(), request.queues().end()},
                                    .search = ToLower(Trim(request.search()))};
  for (const int state : request.states()) {
    if (state < v1::ACCEPTED || state > v1::KILLED) {
      return Error(Code::kInvalid, "{} is not an application's state", state);
    }
    filter.states.insert(static_cast<cluster::ApplicationState>(state - v1::ACCEPTED));
  }
  return filter;
}

v1::Resources ToWire(const Resources& amounts, const ResourceTypes& types) {
  v1::Resources wire;
  wire.set_memory_mb(std::min<int64_t>(amounts.memory_mb(), UINT32_MAX));
  wire.set_vcores(std::min<int64_t>(amounts.vcores(), UINT32_MAX));
  for (int type = 2; type < types.size(); ++type) {
    (*wire.mutable_other())[types[type].name] = amounts[type];
  }
  return wire;
}

v1::Application ToWire(const cluster::ApplicationReport& report, const ResourceTypes& types,
                       const Links& links) {
  v1::Application wire;
  wire.set_id(report.id.ToString());
  wire.set_name(ValidUtf8(report.name));
  wire.set_type(ValidUtf8(report.type));
  wire.set_user(ValidUtf8(report.user));
  wire.set_queue(ValidUtf8(report.queue));
  wire.mutable_tags()->Assign(report.tags.begin(), report.tags.end());
  wire.set_state(static_cast<v1::ApplicationState>(v1::ACCEPTED + static_cast<int>(report.state)));
  wire.set_final_status(static_cast<v1::FinalStatus>(report.final_status));
  wire.set_diagnostics(ValidUtf8(report.diagnostics));
  wire.set_progress(report.attempt.progress);
  wire.set_tracking_url(ValidUtf8(links.TrackingUrl(report.attempt)));
  wire.set_original_tracking_url(ValidUtf8(report.attempt.endpoint.tracking_url));
  wire.set_attempt(report.attempt.id.number);
  *wire.mutable_submit_time() = TimestampOf(report.submit_time);
  if (HasEnded(report.state)) *wire.mutable_finish_time() = TimestampOf(report.finish_time);
  wire.set_containers(static_cast<int32_t>(report.containers));
  *wire.mutable_used() = ToWire(report.used, types);
  wire.set_priority(report.priority);
  if (report.reason) *wire.mutable_reason() = ReasonOf(*report.reason, types);
  AddHistory(report, types, wire);
  return wire;
}

v1::History ToWire(const cluster::History& history, const ResourceTypes& types) {
  v1::History wire;
  const auto set_times = [](auto& to, Time start, Time end) {
    *to.mutable_start_time() = TimestampOf(start);
    if (end != Time()) *to.mutable_finish_time() = TimestampOf(end);
  };
  for (const cluster::AttemptReport& attempt : history.attempts) {
    v1::History::Attempt& each = *wire.add_attempts();
    each.set_id(attempt.id.ToString());
    each.set_state(NameOf(attempt.state));
    each.set_diagnostics(ValidUtf8(attempt.diagnostics));
    set_times(each, attempt.start_time, attempt.finish_time);
    if (!attempt.master) continue;
    each.set_master_container(attempt.master->ToString());
    each.set_master_node(ValidUtf8(attempt.master_node.ToString()));
  }
  for (const cluster::Stint& stint : history.stints) {
    v1::History::Stint& each = *wire.add_containers();
    each.set_container_id(
        ContainerId{{history.attempts[0].id.application, stint.attempt}, stint.number}.ToString());
    each.set_node(ValidUtf8(stint.node->ToString()));
    *each.mutable_size() = ToWire({stint.memory_mb, stint.vcores}, types);
    each.set_exit_status(stint.exit_status);
    set_times(each, stint.start, stint.end);
  }
  wire.set_left_out(static_cast<int32_t>(history.left_out));
  return wire;
}

Duration FromWire(const google::protobuf::Duration& time) {
  constexpr int64_t kCenturySeconds = int64_t{100} * 365 * 86400;
  return std::chrono::seconds(std::clamp(time.seconds(), -kCenturySeconds, kCenturySeconds)) +
         std::chrono::ceil<Duration>(std::chrono::nanoseconds(time.nanos()));
}

v1::NodeList ToWire(std::span<const cluster::NodeReport> reports, const ResourceTypes& types) {
  v1::NodeList list;
  for (const cluster::NodeReport& report : reports) {
    v1::Node& wire = *list.add_nodes();
    wire.set_id(ValidUtf8(report.id.ToString()));
    wire.set_state(
        static_cast<v1::Node::State>(v1::Node::RUNNING + static_cast<int>(report.state)));
    wire.set_reason(ValidUtf8(report.reason));
    wire.set_rack(ValidUtf8(report.rack));
    wire.set_label(report.label);
    *wire.mutable_capacity() = ToWire(report.capacity, types);
    *wire.mutable_used() = ToWire(report.used, types);
    wire.set_containers(report.containers);
    wire.set_shuffles(report.shuffles);
    if (report.deadline != kNever) *wire.mutable_deadline() = TimestampOf(report.deadline);
  }
  return list;
}

v1::AllocateResponse ToWire(const cluster::Allocation& allocation, const ResourceTypes& types) {
  v1::AllocateResponse wire;
  wire.set_response_id(allocation.response_id);
  *wire.mutable_headroom() = ToWire(allocation.headroom, types);
  for (const cluster::GrantedContainer& grant : allocation.granted) {
    v1::Container& container = *wire.add_granted();
    container.set_id(grant.id.ToString());
    container.set_node(grant.node->ToString());
    *container.mutable_size() = ToWire(grant.size, types);
    container.set_priority(grant.key.priority);
    container.set_request_id(grant.key.request_id);
  }
  for (const ContainerId& id : allocation.doomed) wire.add_doomed(id.ToString());
  for (const cluster::EndedContainer& ended : allocation.ended) {
    v1::AllocateResponse::Completed& completed = *wire.add_completed();
    completed.set_container_id(ended.id.ToString());
    completed.set_exit_status(ended.exit.status);
    completed.set_diagnostics(ValidUtf8(ended.exit.diagnostics));
  }
  return wire;
}

}  // namespace heddle::resourcemanager::api
