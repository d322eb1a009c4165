#pragma once

#include <string>

#include "common/resource_types.h"
#include "common/resources.h"

namespace heddle::scheduler {

// Why a container is not granted now. Every interface prints this one value.
struct WaitReason {
  enum class Kind {
    kNoNodes,
    kTooLarge,        // `available` is the most that a node has at all.
    kNoRoom,          // `available` is the most that a node has free.
    kQueueFull,       // `available` is what the maximum of `queue` leaves.
    kLocality,        // There is room, but not where the application will go.
    kNoRoomForTasks,  // One more AM would leave `queue` no room for a task of `task_size`.
  };

  std::string Describe(const ResourceTypes& types) const;

  Kind kind = Kind::kNoNodes;
  Resources size;  // Of the container that waits.
  Resources available;
  std::string queue;
  Resources task_size;
  int masters = 0;  // How many AMs run in `queue`.
};

}  // namespace heddle::scheduler
