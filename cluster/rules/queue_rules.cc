#include "cluster/rules/queue_rules.h"

#include <algorithm>

namespace heddle::cluster {

using scheduler::PriorityRule;
using scheduler::Queue;
using scheduler::QueueSeat;
using scheduler::QueueSpec;

Status CheckEntry(const Queue& leaf, const std::string& user) {
  const QueueSpec& spec = *leaf.spec;
  if (spec.stopped_by) {
    return Error(Code::kFailed, "The queue {} is STOPPED, by {}", leaf.path, *spec.stopped_by);
  }
  if (leaf.app_count >= spec.max_applications.value) {
    return Error(Code::kFailed, "The queue {} already has {} applications. The limit is {}",
                 leaf.path, leaf.app_count, spec.max_applications.setting);
  }
  const auto own = leaf.apps_by_user.find(user);
  const int count = own == leaf.apps_by_user.end() ? 0 : own->second;
  if (count < spec.max_applications_per_user.value) return {};
  return Error(Code::kFailed,
               "The queue {} already has {} applications of user {}. The limit is {}", leaf.path,
               count, user, spec.max_applications_per_user.setting);
}

Status CheckFitsQueues(const State& state, const Queue& leaf, const Ask& ask,
                       std::string_view what) {
  for (const QueueSeat* seat = leaf.seats[ask.pool].get(); seat != nullptr;
       seat = seat->parent_queue()) {
    const scheduler::Allotment& allotment = *seat->allotment;
    const Resources most = state.scheduler.sizing().Counted(
        Max(allotment.maximum.value.Of(Resources::Unlimited(), Resources::kUnlimited),
            allotment.guarantee.Of({}, 0)));
    if (ask.size.FitsIn(most)) continue;
    const ResourceTypes& types = state.settings.types;
    return Error(Code::kInvalid, "{} needs {}, but the maximum of queue {} is {}, by {}", what,
                 types.Describe(ask.size), seat->queue->path, types.Describe(most),
                 allotment.maximum.setting);
  }
  return {};
}

Status CheckMove(const State& state, const Application& application, const Queue& leaf) {
  const scheduler::App& app = *application.claim;
  if (app.wants_master) {
    RETURN_IF_ERROR(CheckFitsQueues(state, leaf, application.submission.master_asks[0], "The AM"));
  }
  const bool must_fit = state.scheduler.policy().rules().moves_must_fit;
  for (const auto& own : app.seats) {
    if (!leaf.spec->MayUse(own->pool->label)) {
      return Error(Code::kInvalid, "The queue {} may not use the label {}, as {} does", leaf.path,
                   own->pool->label, app.id);
    }
    // The queues that it is in already do not gain by it.
    for (const QueueSeat* seat = &leaf.SeatIn(*own->pool); must_fit && !own->IsWithin(*seat);
         seat = seat->parent_queue()) {
      const Queue& queue = *seat->queue;
      const bool too_many = app.running && queue.running >= queue.spec->max_running.value;
      if (!too_many && own->used().FitsIn(seat->Room())) continue;
      return Error(Code::kFailed, "Moving {} would take the queue {} past its {}", app.id,
                   queue.path,
                   too_many ? queue.spec->max_running.setting : seat->allotment->maximum.setting);
    }
  }
  return {};
}

Result<int> PriorityIn(const State& state, const Queue& leaf, const User& user,
                       std::optional<int> asked) {
  const std::vector<PriorityRule>& rules = leaf.spec->priority_rules;
  const bool in_force = state.access.enabled && !rules.empty();
  int usual = leaf.spec->default_priority;
  std::optional<int> highest;
  for (const PriorityRule& rule : rules) {
    if (!in_force || !rule.who.Allows(user)) continue;
    usual = rule.usual;
    highest = std::max(rule.highest, highest.value_or(rule.highest));
  }
  const int priority = std::min(asked.value_or(usual), state.max_priority);
  if (!in_force || priority <= highest) return priority;
  return Error(Code::kForbidden,
               "User {} does not have permission for priority {} in queue {}, by its "
               "acl_application_max_priority",
               user.name, priority, leaf.path);
}

std::optional<Duration> StartDeadlineIn(const State& state, const Queue& leaf,
                                        std::optional<Duration> asked) {
  for (const Queue* queue = &leaf; queue != nullptr && !asked; queue = queue->parent) {
    const auto deadline = state.start_deadlines.find(queue->path);
    if (deadline != state.start_deadlines.end()) asked = deadline->second;
  }
  return asked;
}

std::optional<Duration> LifetimeIn(const Queue& leaf, std::optional<Duration> asked) {
  const std::optional<Duration>& most = leaf.spec->max_lifetime;
  const std::optional<Duration> lifetime = asked ? asked : leaf.spec->default_lifetime;
  return lifetime && (!most || lifetime < most) ? lifetime : most;
}

}  // namespace heddle::cluster
