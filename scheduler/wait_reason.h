#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/ids.h"
#include "common/resource_types.h"
#include "common/resources.h"
#include "common/time.h"

namespace heddle::scheduler {

struct Seat;

// Why a container is not granted now. Every interface prints this one value.
struct WaitReason {
  enum class Kind {
    kNoNodes,          // The cluster has `count`, and its pool `count_limit`, all out of service.
    kTooLarge,         // `limit` is the most that a node has at all.
    kNoRoom,           // `limit` is the most that a node offers, and `in_use` all that is free.
    kQueueMaximum,     // This and the next four: `in_use` leaves too little of `limit`.
    kUserMaximum,      //
    kUserShare,        // Among `count` users.
    kMasterShare,      //
    kUserMasterShare,  //
    kQueueRunning,     // `count` applications run, and `count_limit` may.
    kUserRunning,      // The same.
    kNoRoomForTasks,   // Beside `count` AMs, one more would leave no room for a `task`.
    kNoRoomForChild,   // The same, for a launcher's child that needs `task` in all.
    kReserve,     // AMs have `in_use`, which leaves too little of the `limit` outside the reserve.
    kPace,        // `count` applications have or will ask for all the room that is in sight.
    kGang,        // There is room for `count` of its `count_limit` tasks of `task`.
    kTurn,        // AMs wait until `ahead`, which has waited long, has its room.
    kChildFirst,  // A launcher waits while a child of the same user does.
    kLocality,    // There is room, but not where the application will go.
    kLocalityWait,  // There is room, but it waits a while for a nearer node.
    kPreemption,    // `count` containers are about to be killed for it.
    kRestart,       // Some nodes have not reported since.
    kQueueHeld,     // By an administrator, for `hold_reason`.
  };

  // An application that has some of the room.
  struct Holder {
    ApplicationId id;
    std::string user;
    std::string queue;
    Resources used;
    Duration held_for{};  // Since its oldest container was granted.
  };

  // "queue_maximum".
  std::string_view KindName() const;

  // Whether `limit` and `in_use` are an allowance and its use.
  bool HasAmounts() const { return kind >= Kind::kQueueMaximum && kind <= Kind::kUserMasterShare; }

  // Names the queue or the user of `seat`, and the setting behind its maximum.
  void NameMaximum(const Seat& seat);

  // The clause that names the cause.
  std::string Cause(const ResourceTypes& types) const;
  // One paragraph. It holds no times, so it changes only when the cause does.
  std::string Describe(const ResourceTypes& types) const;

  Kind kind = Kind::kNoNodes;
  Resources size;  // Of the container that waits.
  std::string queue;
  std::string user;
  std::string setting;
  Resources limit;
  Resources in_use;
  int64_t count = 0;
  int64_t count_limit = 0;
  Resources task;
  ApplicationId ahead;
  std::string label;
  std::string reserved_node;  // Where room is being kept for it.
  Resources reserved_by_others;
  std::vector<Holder> holders;  // The largest few.
  std::string standstill;       // The one that it is part of, in words.
  std::string closed_nodes;     // Those that take no work, in words.
  std::string hold_reason;
  int place = 0;  // From 1, among those in its queue that want an AM. 0 if it wants none.
  int line_length = 0;
};

}  // namespace heddle::scheduler
