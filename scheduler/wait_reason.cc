#include "scheduler/wait_reason.h"

#include <array>

#include "common/text.h"

namespace heddle::scheduler {
namespace {

using Kind = WaitReason::Kind;

std::string Count(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

// `amounts`, in just the types that `limit` bounds.
Resources Bounded(Resources amounts, const Resources& limit) {
  for (int type = 0; type < Resources::kMaxTypes; ++type) {
    if (limit[type] > ResourceTypes::kMaxAmount) amounts[type] = Resources::kUnlimited;
  }
  return amounts;
}

std::string Cause(const WaitReason& reason, const ResourceTypes& types) {
  const std::string limit = types.Describe(reason.limit);
  const std::string in_use = types.Describe(Bounded(reason.in_use, reason.limit));
  const std::string node =
      reason.label.empty() ? "node" : fmt::format("node labelled {}", reason.label);
  switch (reason.kind) {
    case Kind::kNoNodes:
      if (reason.count == 0) return "no NodeManager has joined";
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
                         Count(reason.count, "active user"), reason.queue, reason.user, limit,
                         in_use);
    case Kind::kMasterShare:
      return fmt::format("ApplicationMasters in queue {} may have {}, and have {}", reason.queue,
                         limit, in_use);
    case Kind::kUserMasterShare:
      return fmt::format("ApplicationMasters of user {} in queue {} may have {}, and have {}",
                         reason.user, reason.queue, limit, in_use);
    case Kind::kQueueRunning:
      return fmt::format("queue {} may run {}, and runs {}", reason.queue,
                         Count(reason.count_limit, "application"), reason.count);
    case Kind::kUserRunning:
      return fmt::format("user {} may run {}, and runs {}", reason.user,
                         Count(reason.count_limit, "application"), reason.count);
    case Kind::kNoRoomForTasks:
      return fmt::format("with {} running in {}{}, one more would leave no room for a task of {}",
                         Count(reason.count, "ApplicationMaster"), reason.queue,
                         reason.user.empty() ? "" : " for user " + reason.user, limit);
    case Kind::kLocality:
      return "the nodes with room are blacklisted, or are not among those that it asks for";
    case Kind::kLocalityWait:
      return "it waits briefly for room on a host or rack that it prefers";
    case Kind::kPreemption:
      return fmt::format("{} will be preempted for it", Count(reason.count, "container"));
  }
  return "";
}

}  // namespace

std::string_view WaitReason::KindName() const {
  constexpr std::array kNames = {
      "no_nodes",          "too_large",    "no_room",           "queue_maximum", "user_maximum",
      "user_share",        "master_share", "user_master_share", "queue_running", "user_running",
      "no_room_for_tasks", "locality",     "locality_wait",     "preemption"};
  return kNames.at(static_cast<size_t>(kind));
}

std::string WaitReason::Describe(const ResourceTypes& types) const {
  std::string text = fmt::format("Waiting for {}: {}.", types.Describe(size), Cause(*this, types));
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
  return text;
}

}  // namespace heddle::scheduler
