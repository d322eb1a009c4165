#include "scheduler/wait_reason.h"

namespace heddle::scheduler {
namespace {

std::string Cause(const WaitReason& reason, const ResourceTypes& types) {
  switch (reason.kind) {
    case WaitReason::Kind::kNoNodes:
      return "no NodeManager has joined";
    case WaitReason::Kind::kTooLarge:
      return fmt::format("no node is that large (at most {})", types.Describe(reason.available));
    case WaitReason::Kind::kNoRoom:
      return fmt::format("no node has that free (at most {})", types.Describe(reason.available));
    case WaitReason::Kind::kQueueFull:
      return fmt::format("the maximum of queue {} leaves {}", reason.queue,
                         types.Describe(reason.available));
    case WaitReason::Kind::kLocality:
      return "the nodes with room are blacklisted, or are not among those that it asks for";
    case WaitReason::Kind::kNoRoomForTasks:
      return fmt::format(
          "with {} ApplicationMaster{} running in {}, one more would leave no room for a task of "
          "{}",
          reason.masters, reason.masters == 1 ? "" : "s", reason.queue,
          types.Describe(reason.task_size));
  }
  return "";
}

}  // namespace

std::string WaitReason::Describe(const ResourceTypes& types) const {
  return fmt::format("Waiting for {}: {}.", types.Describe(size), Cause(*this, types));
}

}  // namespace heddle::scheduler
