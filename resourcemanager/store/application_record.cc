#include "resourcemanager/store/application_record.h"

#include <unistd.h>

#include "common/keys.h"
#include "common/text.h"
#include "rpc/convert.h"

namespace heddle::resourcemanager {
namespace {

using cluster::Submission;
using scheduler::TrackRecord;

// The stored states are numbered as the core's.
static_assert(static_cast<int>(cluster::AttemptState::kKilled) == store::Attempt::KILLED);
static_assert(static_cast<int>(cluster::ApplicationState::kKilled) == store::Application::KILLED);

Time TimeOf(int64_t ms) { return Time(Duration(ms)); }

void Encode(const Submission& from, const ResourceTypes& types, store::Submission& wire) {
  wire.set_user(from.user.name);
  wire.set_standing(static_cast<int>(from.user.standing));
  wire.mutable_groups()->Assign(from.user.groups.begin(), from.user.groups.end());
  wire.set_name(from.name);
  wire.set_type(from.type);
  wire.set_queue(from.queue);
  wire.mutable_tags()->Assign(from.tags.begin(), from.tags.end());
  if (from.access.view) wire.set_view_acl(*from.access.view);
  if (from.access.modify) wire.set_modify_acl(*from.access.modify);
  wire.set_label(from.label);
  wire.set_max_attempts(from.max_attempts);
  wire.set_keep_containers(from.keep_containers);
  if (from.failure_window) wire.set_failure_window_ms(from.failure_window->count());
  if (from.lifetime) wire.set_lifetime_ms(from.lifetime->count());
  wire.set_unmanaged(from.unmanaged);
  for (const cluster::Ask& ask : from.master_asks) {
    store::Submission::Ask& row = *wire.add_master_asks();
    row.set_location(ask.location);
    *row.mutable_size() = resourcemanager::Encode(ask.size, types);
    row.set_relax_locality(ask.relax_locality);
    if (ask.label) row.set_label(*ask.label);
  }
  if (from.master_launch) wire.set_master_launch(*from.master_launch);
}

void Decode(const store::Submission& wire, const ResourceTypes& types, Submission& to) {
  to.user = {wire.user(), {wire.groups().begin(), wire.groups().end()}};
  // Before there were standings, all work ran as the daemon's user.
  const Standing own = geteuid() == 0 ? Standing::kRoot : Standing::kDaemon;
  to.user.standing = wire.has_standing() ? static_cast<Standing>(wire.standing()) : own;
  to.name = wire.name();
  to.type = wire.type();
  to.queue = wire.queue();
  to.tags = {wire.tags().begin(), wire.tags().end()};
  if (wire.has_view_acl()) to.access.view = wire.view_acl();
  if (wire.has_modify_acl()) to.access.modify = wire.modify_acl();
  to.label = wire.label();
  to.max_attempts = wire.max_attempts();
  to.keep_containers = wire.keep_containers();
  if (wire.has_failure_window_ms()) to.failure_window = Duration(wire.failure_window_ms());
  if (wire.has_lifetime_ms()) to.lifetime = Duration(wire.lifetime_ms());
  to.unmanaged = wire.unmanaged();
  for (const store::Submission::Ask& row : wire.master_asks()) {
    to.master_asks.push_back(
        {{}, row.location(), resourcemanager::Decode(row.size(), types), 1, row.relax_locality()});
    if (row.has_label()) to.master_asks.back().label = row.label();
  }
  if (wire.has_master_launch())
    to.master_launch = std::make_shared<const std::string>(wire.master_launch());
}

void Encode(const cluster::Attempt& from, store::Attempt& wire) {
  wire.set_state(static_cast<store::Attempt::State>(from.state));
  if (from.master) {
    wire.set_master_container(from.master->number);
    *wire.mutable_master_node() = rpc::ToWire(from.master_node);
  }
  wire.set_host(from.endpoint.host);
  wire.set_port(from.endpoint.port);
  wire.set_tracking_url(from.endpoint.tracking_url);
  wire.set_diagnostics(from.diagnostics);
  wire.set_progress(from.progress);
  wire.set_start_time(EpochMs(from.start_time));
  wire.set_finish_time(EpochMs(from.finish_time));
  wire.set_counts_as_failure(from.counts_as_failure);
}

void Decode(const store::Attempt& wire, cluster::Attempt& to) {
  to.state = static_cast<cluster::AttemptState>(wire.state());
  if (wire.has_master_container()) to.master = {to.id, wire.master_container()};
  to.master_node = rpc::FromWire(wire.master_node());
  to.endpoint = {wire.host(), wire.port(), wire.tracking_url()};
  to.diagnostics = wire.diagnostics();
  to.progress = wire.progress();
  to.start_time = TimeOf(wire.start_time());
  to.finish_time = TimeOf(wire.finish_time());
  to.counts_as_failure = wire.counts_as_failure();
}

void Encode(const TrackRecord& from, const ResourceTypes& types, store::History& wire) {
  for (const scheduler::TaskGroup& group : from.ended) {
    store::History::Tasks& tasks = *wire.add_ended();
    tasks.set_priority(group.priority);
    tasks.set_count(group.count);
    tasks.set_seconds(group.seconds);
    tasks.set_square_seconds(group.square_seconds);
    *tasks.mutable_size() = resourcemanager::Encode(group.size, types);
    tasks.set_first_granted(EpochMs(group.first_granted));
  }
  if (from.startup) wire.set_startup_ms(from.startup->count());
  if (from.first_launched_at != kNever) wire.set_first_launched(EpochMs(from.first_launched_at));
  wire.set_last_active(EpochMs(from.last_active));
}

void Decode(const store::History& wire, const ResourceTypes& types, TrackRecord& to) {
  for (const store::History::Tasks& tasks : wire.ended()) {
    to.ended.push_back({tasks.priority(), tasks.count(), tasks.seconds(), tasks.square_seconds(),
                        resourcemanager::Decode(tasks.size(), types),
                        TimeOf(tasks.first_granted())});
  }
  if (wire.has_startup_ms()) to.startup = Duration(wire.startup_ms());
  if (wire.has_first_launched()) to.first_launched_at = TimeOf(wire.first_launched());
  to.last_active = TimeOf(wire.last_active());
}

Status CheckTypes(const store::Amounts& amounts, const ResourceTypes& types) {
  for (const auto& [name, amount] : amounts.of()) {
    if (!types.Find(name)) return Error(Code::kInvalid, "there is no resource type '{}'", name);
  }
  return {};
}

}  // namespace

store::Amounts Encode(const Resources& amounts, const ResourceTypes& types) {
  store::Amounts wire;
  for (int type = 0; type < types.size(); ++type) {
    if (amounts[type] != 0) (*wire.mutable_of())[types[type].name] = amounts[type];
  }
  return wire;
}

Resources Decode(const store::Amounts& amounts, const ResourceTypes& types) {
  Resources known;
  for (const auto& [name, amount] : amounts.of()) {
    if (const std::optional<int> type = types.Find(name)) known[*type] = amount;
  }
  return known;
}

store::Application Encode(const cluster::StoredApplication& application,
                          const ResourceTypes& types) {
  store::Application wire;
  Encode(application.submission, types, *wire.mutable_submission());
  wire.set_queue(application.queue);
  wire.set_priority(application.priority);
  wire.set_state(static_cast<store::Application::State>(application.state));
  wire.set_final_status(static_cast<hadoop::FinalApplicationStatus>(application.final_status));
  wire.set_diagnostics(application.diagnostics);
  wire.set_submit_time(EpochMs(application.submit_time));
  wire.set_launch_time(EpochMs(application.launch_time));
  wire.set_finish_time(EpochMs(application.finish_time));
  wire.set_requeues(application.requeues);
  wire.set_late_gangs(application.late_gangs);
  wire.set_is_tethered(application.is_tethered);
  for (const cluster::Attempt& attempt : application.attempts)
    Encode(attempt, *wire.add_attempts());
  for (const NodeId& node : application.nodes_used) *wire.add_nodes_used() = rpc::ToWire(node);
  *wire.mutable_used_seconds() = Encode(application.used_seconds, types);
  Encode(application.record, types, *wire.mutable_history());
  return wire;
}

Result<cluster::StoredApplication> Decode(const ApplicationId& id, const store::Application& wire,
                                          const ResourceTypes& types) {
  const store::Submission& submission = wire.submission();
  if (wire.attempts().empty() || submission.unmanaged() != submission.master_asks().empty()) {
    return Status(Code::kInvalid, "it has no attempt, or no size for its AM");
  }
  cluster::StoredApplication to;
  to.submission.id = id;
  Decode(submission, types, to.submission);
  if (!submission.unmanaged()) to.obstacle = CheckTypes(submission.master_asks(0).size(), types);
  to.queue = wire.queue();
  to.priority = wire.priority();
  to.state = static_cast<cluster::ApplicationState>(wire.state());
  to.final_status = static_cast<cluster::FinalStatus>(wire.final_status());
  to.diagnostics = wire.diagnostics();
  to.submit_time = TimeOf(wire.submit_time());
  to.launch_time = TimeOf(wire.launch_time());
  to.finish_time = TimeOf(wire.finish_time());
  to.requeues = wire.requeues();
  to.late_gangs = wire.late_gangs();
  to.is_tethered = wire.is_tethered();
  for (int32_t number = 0; const store::Attempt& attempt : wire.attempts()) {
    to.attempts.push_back({{.id = {id, ++number}}});
    Decode(attempt, to.attempts.back());
  }
  for (const hadoop::NodeId& node : wire.nodes_used()) to.nodes_used.insert(rpc::FromWire(node));
  to.used_seconds = Decode(wire.used_seconds(), types);
  Decode(wire.history(), types, to.record);
  return to;
}

Status CheckSize(const Submission& submission, const ResourceTypes& types,
                 size_t max_record_bytes) {
  store::Submission wire;
  Encode(submission, types, wire);
  const size_t limit = max_record_bytes / 4 * 3;
  if (wire.ByteSizeLong() <= limit) return {};
  return Error(
      Code::kInvalid,
      "The submission takes {} bytes, with its environment, files and tokens. The store has "
      "room for {}: see {}",
      wire.ByteSizeLong(), limit, keys::kZooRecordSize.name);
}

store::Application Abridge(store::Application wire, size_t max_record_bytes) {
  constexpr size_t kShortTextBytes = 2048;
  const auto fits = [&] { return wire.ByteSizeLong() <= max_record_bytes; };
  const auto cut = [](store::Attempt& attempt, size_t bytes) {
    for (std::string* text :
         {attempt.mutable_diagnostics(), attempt.mutable_tracking_url(), attempt.mutable_host()}) {
      *text = Truncate(*text, bytes);
    }
  };
  if (fits()) return wire;
  for (store::Attempt& attempt : *wire.mutable_attempts()) cut(attempt, kShortTextBytes);
  wire.set_diagnostics(Truncate(wire.diagnostics(), kShortTextBytes));
  if (fits()) return wire;
  for (int i = 0; i + 1 < wire.attempts_size(); ++i) cut(*wire.mutable_attempts(i), 0);
  wire.mutable_history()->clear_ended();
  if (!fits()) wire.clear_nodes_used();
  return wire;
}

}  // namespace heddle::resourcemanager
