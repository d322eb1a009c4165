#include "scheduler/wait_reason.h"

#include <array>

#include "common/plural.h"
#include "common/text.h"
#include "scheduler/queues/queue.h"

namespace heddle::scheduler {
namespace {

using Kind = WaitReason::Kind;

// `amounts`, in just the types that `limit` bounds.
Resources Bounded(Resources amounts, const Resources& limit) {
  for (int type = 0; type < Resources::kMaxTypes; ++type) {
    if (limit[type] > ResourceTypes::kMaxAmount) amounts[type] = Resources::kUnlimited;
  }
  return amounts;
}

std::string Scope(const WaitReason& reason) {
  return reason.queue + (reason.user.empty() ? "" : " for user " + reason.user);
}

// A limit that is not reached holds back only launchers.
std::string Running(const WaitReason& reason) {
  return fmt::format(
      "may run {}, and runs {}{}", Plural(reason.count_limit, "application"), reason.count,
      reason.count < reason.count_limit ? "; launchers leave a place for a child" : "");
}

std::string CauseOf(const WaitReason& reason, const ResourceTypes& types) {
  const std::string limit = types.Describe(reason.limit);
  const std::string in_use = types.Describe(Bounded(reason.in_use, reason.limit));
  const std::string task = types.Describe(reason.task);
  const std::string node =
      reason.label.empty() ? "node" : fmt::format("node labelled {}", reason.label);
  switch (reason.kind) {
    case Kind::kNoNodes:
      if (reason.count == 0) return "no NodeManager has joined";
      if (reason.count_limit > 0) return fmt::format("no {} is in service", node);
      return reason.label.empty() ? "every node has a label, and it asks for none"
                                  : fmt::format("there is no {}", node);
    case Kind::kTooLarge:
      return fmt::format("no {} is that large (at most {})", node, limit);
    case Kind::kNoRoom:
      if (reason.limit == Resources()) return fmt::format("no {} has room", node);
      return fmt::format("no {} has that free (at most {} on one; {} in all)", node, limit, in_use);
    case Kind::kQueueMaximum:
      return fmt::format("the maximum of queue {} is {}, and it has {}", reason.queue, limit,
                         in_use);
    case Kind::kUserMaximum:
      return fmt::format("user {} may have {} in queue {}, and has {}", reason.user, limit,
                         reason.queue, in_use);
    case Kind::kUserShare:
      return fmt::format("with {} in queue {}, the share of user {} is {}, and the user has {}",
                         Plural(reason.count, "active user"), reason.queue, reason.user, limit,
                         in_use);
    case Kind::kMasterShare:
      return fmt::format("ApplicationMasters in queue {} may have {}, and have {}", reason.queue,
                         limit, in_use);
    case Kind::kUserMasterShare:
      return fmt::format("ApplicationMasters of user {} in queue {} may have {}, and have {}",
                         reason.user, reason.queue, limit, in_use);
    case Kind::kQueueRunning:
      return fmt::format("queue {} {}", reason.queue, Running(reason));
    case Kind::kUserRunning:
      return fmt::format("user {} {}", reason.user, Running(reason));
    case Kind::kNoRoomForTasks:
    case Kind::kNoRoomForChild:
      return fmt::format("with {} running in {}, one more would leave no room for {} of {}",
                         Plural(reason.count, "ApplicationMaster"), Scope(reason),
                         reason.kind == Kind::kNoRoomForTasks ? "a task" : "a launcher's child",
                         task);
    case Kind::kReserve:
      return fmt::format(
          "outside the reserve for tasks, ApplicationMasters may have {}, and have {}", limit,
          in_use);
    case Kind::kPace:
      return fmt::format(
          "the tasks of {} in {} are expected to fill the room, so another "
          "ApplicationMaster would only slow them",
          Plural(reason.count, "application"), Scope(reason));
    case Kind::kGang:
      return fmt::format(
          "its gang is {} of {}, and {} room for {}", Plural(reason.count_limit, "task"), task,
          reason.queue.empty() ? "the nodes have" : Scope(reason) + " has", reason.count);
    case Kind::kTurn:
      return fmt::format("{} has waited long for room in {}, and goes first", reason.ahead,
                         Scope(reason));
    case Kind::kChildFirst:
      return "it is a launcher, and the children of those that run go first";
    case Kind::kLocality:
      return "the nodes with room are blacklisted, or are not among those that it asks for";
    case Kind::kLocalityWait:
      return "it waits briefly for room on a host or rack that it prefers";
    case Kind::kRestart:
      return "the ResourceManager has restarted, and some nodes have yet to say what runs on them";
    case Kind::kQueueHeld:
      return fmt::format("queue {} is on hold, {}", reason.queue, reason.hold_reason);
    case Kind::kPreemption:
      return fmt::format("{} will be preempted for it", Plural(reason.count, "container"));
  }
  return "";
}

}  // namespace

std::string_view WaitReason::KindName() const {
  constexpr std::array kNames = {"no_nodes",
                                 "too_large",
                                 "no_room",
                                 "queue_maximum",
                                 "user_maximum",
                                 "user_share",
                                 "master_share",
                                 "user_master_share",
                                 "queue_running",
                                 "user_running",
                                 "no_room_for_tasks",
                                 "no_room_for_child",
                                 "reserve",
                                 "pace",
                                 "gang",
                                 "turn",
                                 "child_first",
                                 "locality",
                                 "locality_wait",
                                 "preemption",
                                 "restart",
                                 "queue_held"};
  return kNames.at(static_cast<size_t>(kind));
}

void WaitReason::NameMaximum(const Seat& seat) {
  if (seat.kind == Seat::Kind::kUser) {
    const auto& own = static_cast<const UserSeat&>(seat);
    const Queue& leaf = *own.leaf().queue;
    queue = leaf.path;
    user = own.name;
    if (leaf.spec->user_limits) setting = leaf.spec->user_limits->factor.setting;
  } else {
    const auto& own = static_cast<const QueueSeat&>(seat);
    queue = own.queue->path;
    setting = own.allotment->maximum.setting;
  }
}

std::string WaitReason::Cause(const ResourceTypes& types) const { return CauseOf(*this, types); }

std::string WaitReason::Describe(const ResourceTypes& types) const {
  std::string text = fmt::format("Waiting for {}: {}.", types.Describe(size), Cause(types));
  if (!setting.empty()) text += fmt::format(" The setting is {}.", setting);
  if (!reserved_node.empty()) text += fmt::format(" Room on {} is kept for it.", reserved_node);
  if (reserved_by_others != Resources()) {
    text += fmt::format(" {} is kept for others.", types.Describe(reserved_by_others));
  }
  std::vector<std::string> names;
  for (const Holder& holder : holders) {
    names.push_back(
        fmt::format("{} ({}, {})", holder.id, holder.user, types.Describe(holder.used)));
  }
  if (!names.empty()) text += fmt::format(" Most is held by {}.", Join(names, ", "));
  if (!closed_nodes.empty()) text += " " + closed_nodes;
  return standstill.empty() ? text : text + " " + standstill;
}

}  // namespace heddle::scheduler
