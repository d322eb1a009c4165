#include "cluster/reports/queue_reports.h"

#include "cluster/rules/access.h"
#include "scheduler/queues/shares.h"

namespace heddle::cluster {
namespace {

using scheduler::Queue;
using scheduler::QueueSeat;
using scheduler::Quota;

ApplicationState StateOf(const scheduler::App& app) {
  return static_cast<const Application*>(app.owner)->state;
}

QueueReport::Load LoadOf(const State& state, const Queue& queue) {
  QueueReport::Load load;
  if (const auto ended = state.outcomes.find(queue.path); ended != state.outcomes.end()) {
    load.applications = ended->second;
  }
  for (const auto& [sequence, app] : queue.apps) {
    const ApplicationState stage = StateOf(*app);
    if (!HasEnded(stage)) ++load.applications[stage];
    for (const auto& [key, group] : app->asks.wanted()) {
      load +=
          {.pending = group.size.Times(group.total.count), .pending_containers = group.total.count};
    }
  }
  return load;
}

// As the file gives it, if it does, so that it is right before any node has joined.
double PartOfParent(const Quota& quota, const Resources& part, const Resources& whole,
                    double otherwise) {
  if (quota.parts[0].unit == Quota::Unit::kFraction) return quota.parts[0].value;
  return whole.memory_mb() == 0 ? otherwise : PartOf(part, whole);
}

void AddShares(const State& state, const QueueSeat& seat, QueueReport& report) {
  report.whole = seat.pool->capacity;
  report.guarantee = seat.guarantee;
  report.entitlement = state.scheduler.policy().Entitlement(seat);
  report.current_share = scheduler::CurrentShare(seat);
  report.maximum = seat.ceiling;
  report.part_of_parent = report.maximum_part = 1;
  if (const QueueSeat* parent = seat.parent_queue()) {
    report.part_of_parent =
        PartOfParent(seat.allotment->guarantee, seat.guarantee, parent->guarantee, 0);
    report.maximum_part =
        PartOfParent(seat.allotment->maximum.value, seat.ceiling, parent->ceiling, 1);
  }
  report.used = seat.used();
  report.reserved = seat.held;
  report.available = Min(Min(seat.RoomOnPath(), seat.pool->offered), report.whole);
  report.masters = seat.masters;
  report.containers = seat.containers;
  report.reservations = seat.holds;
}

std::vector<QueueReport::UserLoad> UsersOf(const Queue& queue) {
  std::map<std::string_view, QueueReport::UserLoad> loads;
  for (const auto& [sequence, app] : queue.apps) {
    const bool waits = StateOf(*app) == ApplicationState::kAccepted;
    ++(waits ? loads[app->user].waiting : loads[app->user].running);
  }
  for (const auto& [name, seat] : queue.seats[scheduler::Pool::kUnlabelled]->users) {
    loads[name].used = seat->used();
    loads[name].masters = seat->masters;
  }
  std::vector<QueueReport::UserLoad> users;
  users.reserve(loads.size());
  for (const auto& [name, load] : loads) users.emplace_back(load).name = name;
  return users;
}

}  // namespace

QueueReport::Load& QueueReport::Load::operator+=(const Load& other) {
  for (const auto& [state, count] : other.applications) applications[state] += count;
  pending = Min(pending + other.pending, Resources::Unlimited());
  pending_containers += other.pending_containers;
  return *this;
}

QueueReport DescribeQueue(const State& state, const Queue& queue, const User* viewer) {
  const scheduler::QueueSpec& spec = *queue.spec;
  const bool preempts = state.scheduler.policy().rules().preemption.enabled;
  QueueReport report{.name = queue.name,
                     .path = queue.path,
                     .weight = spec.weight,
                     .max_running = spec.max_running.value,
                     .may_be_preempted = preempts && spec.preemption.may_lose,
                     .preempts_within = preempts && spec.preemption.within,
                     .labels = spec.labels.value_or(std::set<std::string>{"*"}),
                     .default_label = spec.default_label,
                     .may_submit = viewer == nullptr || MaySubmit(queue, *viewer),
                     .may_administer = viewer == nullptr || MayAdminister(queue, *viewer),
                     .spec = queue.spec,
                     .load = LoadOf(state, queue),
                     .users = UsersOf(queue)};
  if (spec.stopped_by || queue.origin == Queue::Origin::kRemoved) {
    report.state =
        queue.app_count > 0 ? QueueReport::State::kDraining : QueueReport::State::kStopped;
  }
  const scheduler::HeldQueues& held = state.scheduler.run_limits().held_queues();
  if (const auto own = held.find(queue.path); own != held.end()) report.hold = own->second;
  AddShares(state, *queue.seats[scheduler::Pool::kUnlabelled], report);
  for (const auto& [name, child] : queue.children) {
    report.load += report.children.emplace_back(DescribeQueue(state, *child, viewer)).load;
  }
  return report;
}

}  // namespace heddle::cluster
