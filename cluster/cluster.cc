#include "cluster/cluster.h"

#include <algorithm>

#include "cluster/rules/access.h"
#include "cluster/rules/asks.h"
#include "common/keys.h"
#include "common/text.h"

namespace heddle::cluster {

Cluster::Cluster(Settings settings, Time start_time) : state_(std::move(settings), start_time) {
  labels_.Declare(state_.settings.labels);
}

Status Cluster::Refresh(const Settings& settings, const User& user) {
  RETURN_IF_ERROR(CheckAdministrator(state_.access, user));
  const scheduler::Rules& old = state_.scheduler.policy().rules();
  const scheduler::Rules& rules = settings.policy->rules();
  const auto needs_restart = [](std::string_view what) {
    return Error(Code::kInvalid, "{} can change only with a restart", what);
  };
  if (rules.name != old.name) return needs_restart("The scheduler");
  if (settings.admission.name != state_.settings.admission.name)
    return needs_restart("The admission policy");
  if (settings.types != state_.settings.types) return needs_restart(keys::kResourceTypes.name);
  if (rules.sizing.minimum != old.sizing.minimum) return needs_restart("The minimum allocation");
  if (rules.sizing.counts_vcores != old.sizing.counts_vcores) {
    return needs_restart("The resource calculator");
  }
  // An editor may be between removing the file and writing it.
  if (rules.file.empty() && !old.file.empty()) {
    return Error(Code::kInvalid, "{} has gone, and all queues would go with it", old.file.string());
  }
  RETURN_IF_ERROR(state_.scheduler.Reconfigure(settings.policy));
  state_.access = settings.access;
  state_.start_deadlines = settings.start_deadlines;
  state_.max_priority = settings.max_priority;
  if (state_.settings.labels_enabled) labels_.Declare(settings.labels);
  return {};
}

Result<std::string> Cluster::Hold(const std::string& queue, const User& user,
                                  const std::string& reason) {
  return SetHold(queue, user, ByOrderOf(user, reason));
}

Result<std::string> Cluster::Release(const std::string& queue, const User& user) {
  return SetHold(queue, user, std::nullopt);
}

Result<std::string> Cluster::SetHold(const std::string& queue, const User& user,
                                     const std::optional<std::string>& reason) {
  ASSIGN_OR_RETURN(const std::string path, state_.scheduler.queues().Expand(Trim(queue)));
  scheduler::HeldQueues held = state_.scheduler.run_limits().held_queues();
  // A hold outlasts its queue, which may be made again on demand.
  if (state_.scheduler.queues().At(path) == nullptr && !held.contains(path)) {
    return Error(Code::kInvalid, "The queue {} does not exist. `heddle queue` lists them",
                 Truncate(path, kMaxNameBytes));
  }
  RETURN_IF_ERROR(CheckQueueAdministrator(state_, path, user));
  held.erase(path);
  if (reason) held[path] = *reason;
  state_.scheduler.SetHeldQueues(std::move(held));
  if (state_.unsaved) state_.unsaved->held_queues = true;
  return path;
}

void Cluster::Advance(Time now, Duration wall_clock_lead) {
  state_.wall_clock_lead = wall_clock_lead;
  state_.now = std::max(state_.now, now);
  state_.scheduler.Advance(state_.now);
  for (const std::string& path : state_.scheduler.queues().TakeRemoved()) {
    if (state_.scheduler.queues().At(path) == nullptr) state_.outcomes.erase(path);
  }
  nodes_.Expire();
  suspects_.Expire();
  masters_.Expire();
  applications_.Expire();
  life_cycle_.Preempt();
  jams_.Expire();
}

std::vector<Effect> Cluster::Settle() {
  nodes_.EndDrains();
  life_cycle_.GrantAll();
  life_cycle_.ForgetOldApplications();
  state_.trend.Record(state_.scheduler, state_.wall_time());
  return std::exchange(state_.effects, {});
}

Time Cluster::next_deadline() const {
  return std::min({state_.scheduler.next_deadline(), nodes_.next_deadline(),
                   suspects_.next_deadline(), masters_.next_deadline(),
                   applications_.next_deadline(), jams_.next_deadline()});
}

}  // namespace heddle::cluster
