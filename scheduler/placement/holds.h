#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <vector>

#include <absl/functional/function_ref.h>

#include "scheduler/node_index.h"
#include "scheduler/queues/ranking.h"

namespace heddle::scheduler {

// Keeps room for containers that do not fit yet. A hold is charged to its queues as its container
// would be, so nobody else can take its place there, or on its node.
class Holds {
 public:
  // A reservation lapses if none of the room that it lacks comes free in this time: what runs there
  // may be waiting for the very room that is held. Each lapse doubles the application's next wait,
  // so that it outlasts tasks of any length in the end.
  static constexpr std::chrono::seconds kPatience{60};

  Holds(NodeIndex& nodes, Ranking& ranking, const Time& now)
      : nodes_(nodes), ranking_(ranking), now_(now) {}

  // The group of `key` must be open.
  Hold& Reserve(AppSeat& seat, const AskKey& key, Node& node);
  Hold& Preempt(AppSeat& seat, const AskKey& key, Node& node, std::span<Grant* const> victims,
                Duration grace);

  // Its victims are spared.
  void Drop(Hold& hold);
  // Its container is about to be granted on `node`.
  void Redeem(Hold& hold, const Node& node);
  void DropIf(std::vector<Hold*> holds, absl::FunctionRef<bool(const Hold&)> condition);
  void DropAll(std::vector<Hold*> holds) {
    DropIf(std::move(holds), [](const Hold&) { return true; });
  }

  // Call it when `node` has been given or has lost `change`, once its `used` says so.
  void OnNodeChanged(Node& node, const Resources& change);
  static void Spare(Grant& victim);

  // The oldest hold whose queues have room for its container and for which `place` finds a node.
  enum class Where { kOwnNode, kFreshNodes, kAllNodes };
  std::pair<Hold*, Node*> FindRipe(const Pool& pool,
                                   absl::FunctionRef<Node*(const Hold&, Where)> place) const;

  // A container whose time is up and whose room is still needed. The caller must release it.
  Grant* NextVictim();

  // Drops the reservations that have lapsed, and the preemptions that have no victim left. Returns
  // whether it dropped any.
  bool Expire();
  Time next_deadline() const {
    return deadlines_.empty() ? kNever : deadlines_.begin()->first.first;
  }

  // The applications that have had a container doomed since the last call.
  std::vector<ApplicationId> TakeWarned() { return std::exchange(warned_, {}); }

  // What a lapse has freed goes to those who can use it now, and not to the next who would wait.
  bool has_just_lapsed() const { return lapsed_at_ == now_; }

  int ReservationsIn(const Pool& pool) const {
    return pool.index < std::ssize(pools_) ? pools_[pool.index].reservations : 0;
  }
  const std::vector<Hold*>& for_masters() const { return for_masters_; }
  std::vector<Hold*> All() const;

 private:
  struct PoolHolds {
    RankedSet<Hold, Demand> by_age;
    std::map<int64_t, Hold*> ready;  // Their own nodes have the room. By sequence.
    int reservations = 0;
  };

  Hold& Make(AppSeat& seat, const AskKey& key, Node& node, bool preempts, Time deadline);
  void Remove(Hold& hold, bool is_redeemed);
  void SetDeadline(Hold& hold, Time deadline);
  void NoteReadiness(Hold& hold);

  NodeIndex& nodes_;
  Ranking& ranking_;
  const Time& now_;
  std::vector<PoolHolds> pools_;  // By the pool's index.
  std::map<std::pair<Time, int64_t>, std::unique_ptr<Hold>> deadlines_;
  std::vector<Hold*> for_masters_;
  std::vector<ApplicationId> warned_;
  int64_t made_ = 0;
  Time lapsed_at_ = kNever;
};

}  // namespace heddle::scheduler
