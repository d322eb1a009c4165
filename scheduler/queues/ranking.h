#pragma once

#include <vector>

#include "scheduler/node_index.h"
#include "scheduler/queues/queue_tree.h"

namespace heddle::scheduler {

// Keeps the seats of every pool: their totals, their limits and their order. A change to one
// application costs depth x log(siblings).
//
// It also notes where a change may have let something in. Outside that scope, whatever waited
// before can use only the pool's fresh nodes.
class Ranking {
 public:
  // What a container, or a hold, adds to a seat and to those above it.
  struct Charge {
    Charge operator-() const { return {Resources() - amount, -containers, -holds, is_master}; }

    Resources amount;
    int containers = 0;
    int holds = 0;
    bool is_master = false;
  };

  Ranking(const QueueTree& queues, NodeIndex& nodes, const Time& now);

  // Allots every pool anew, from the root, and ranks everyone again.
  void Reallot();
  // The same beneath `parent`, for the queues whose guarantees change.
  void Reallot(Queue& parent);

  // Gives `app` a seat in `pool`, if it has none.
  AppSeat& Admit(App& app, Pool& pool);
  // Takes away all its seats, to which nothing may be charged.
  void Dismiss(App& app);

  // Refresh() must follow. Without `may_open`, room that it frees is about to be charged again.
  void Add(AppSeat& seat, const Charge& charge, bool may_open = true);

  // Says that what `app` has or wants has changed.
  void Refresh(App& app);
  // The same, when that may let it have something that it could not have before.
  void Reopen(App& app);
  void ReopenAll();

  // Sets a user aside until the user's share has grown. Refresh() must follow.
  static void Park(UserSeat& user);

  // Null if nothing has been reopened since Close().
  Seat* scope(const Pool& pool) const { return scopes_[pool.index]; }
  void Close(Pool& pool);

  bool anyone_waits() const { return waiting_apps_ > 0; }
  int waiting_apps() const { return waiting_apps_; }

 private:
  const Sizing& sizing() const { return queues_.policy().rules().sizing; }
  void Furnish(Queue& queue);
  void Reallot(QueueSeat& seat, bool changed);
  void SetLimits(UserSeat& user) const;
  static std::optional<Resources> DemandOf(const AppSeat& seat);
  void Offer(AppSeat& seat);
  void OfferUser(UserSeat& user);
  void OfferQueues(QueueSeat& leaf);
  void Widen(Seat& seat);

  const QueueTree& queues_;
  NodeIndex& nodes_;
  const Time& now_;
  std::vector<Seat*> scopes_;  // By the pool's index.
  int64_t users_seated_ = 0;
  int waiting_apps_ = 0;
};

}  // namespace heddle::scheduler
