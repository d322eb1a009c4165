#pragma once

#include <map>
#include <optional>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include "admission/packing.h"
#include "scheduler/queues/queue.h"
#include "scheduler/ranked_set.h"
#include "scheduler/wait_reason.h"

namespace heddle::admission {

// Keeps room for what admitted applications need in order to finish.
//
// Tasks end by themselves, but an AM stays until its tasks have run. So what counts is "task room":
// a node's capacity, or the maximum of a queue or a user, less the AMs in it. A need that fits in
// task room must still fit with one more AM, and so must that AM's own needs.
//
// A need is one task, or a launcher's child with one task. Only launchers are held back for the
// latter: other applications finish by themselves, and give the room back.
class TaskRoom {
 public:
  struct Need {
    const scheduler::AppSeat* seat = nullptr;
    Sizes sizes;
  };

  // What is short, and beneath which seat.
  struct Lack {
    scheduler::WaitReason Reason() const;

    const scheduler::Seat* seat = nullptr;
    Sizes sizes;
  };

  // For an AM of `size` whose application has `needs` in its pool.
  std::optional<Lack> LackFor(const scheduler::AppSeat& seat, const Resources& size,
                              std::span<const Sizes> needs) const;
  // The same on one node, given that there is no lack on all.
  std::optional<Lack> LackOn(const scheduler::Node& node, const scheduler::AppSeat& seat,
                             const Resources& size, std::span<const Sizes> needs) const;
  // A need of an admitted application that does not fit now, but would with fewer AMs.
  std::optional<Lack> LackOf(const scheduler::App& app) const;

  bool HasLaunchers(const scheduler::Seat& seat) const;

  // Returns whether it had a need that it no longer has.
  bool SetNeeds(const scheduler::App& app, std::vector<Need> needs);
  bool Forget(const scheduler::App& app);

  // Returns whether it is new.
  bool Update(const scheduler::Node& node);
  void Remove(const scheduler::Node& node);

 private:
  struct Rooms {
    // So many nodes have this much that any need, and one more AM, can have a node for each size.
    const Resources& Ample() const;

    scheduler::RankedSet<const scheduler::Node, scheduler::Supply> nodes;
    mutable std::optional<Resources> ample;
  };

  struct Level {
    std::map<Sizes, int> needs;  // How many applications beneath the seat have each.
    int launchers = 0;
  };

  struct Tenant {
    std::vector<Need> needs;
    const scheduler::AppSeat* launcher_seat = nullptr;
  };

  // Whether they fit in the nodes' task room, with `taken` gone from that of `host`.
  bool Fits(const Sizes& sizes, const scheduler::Pool& pool, const scheduler::Node* host = nullptr,
            const Resources& taken = {}) const;
  // Whether an AM ends beneath `level` without help from `app`.
  bool WaitingHelps(const scheduler::Seat& level, const scheduler::App& app) const;
  // The first need beneath `level` that concerns `app`, and for which `is_lost` holds.
  template <typename IsLost>
  std::optional<Lack> FindLost(const scheduler::Seat& level, const scheduler::App& app,
                               IsLost is_lost) const;
  // Returns whether some need has gone from some level.
  bool Count(const Tenant& tenant, int change);

  absl::node_hash_map<const scheduler::Pool*, Rooms> rooms_;
  absl::flat_hash_map<const scheduler::Node*, int> slots_;
  absl::flat_hash_map<const scheduler::Seat*, Level> levels_;
  absl::flat_hash_map<const scheduler::App*, Tenant> tenants_;
};

}  // namespace heddle::admission
