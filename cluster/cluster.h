#pragma once

#include <vector>

#include "cluster/applications.h"
#include "cluster/jams.h"
#include "cluster/masters.h"
#include "cluster/nodes.h"
#include "cluster/reports/plan.h"
#include "cluster/reports/reports.h"
#include "cluster/state.h"

namespace heddle::cluster {

// The ResourceManager's state machine. It has no thread, socket or clock: the same commands at the
// same times give the same replies and effects. Its driver repeats:
//
//   cluster.Advance(now);
//   reply = cluster.masters().Allocate(...);      // Or any other command, or none.
//   for (const Effect& effect : cluster.Settle()) ...;
//
// and comes back no later than next_deadline(). If it has a store, it writes
// recovery().TakeChanges() there before it passes on the reply, the effects or any later ones.
class Cluster {
 public:
  Cluster(Settings settings, Time start_time);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  // Moves the clock on, and expires what is due. An earlier time counts as no change. The
  // times in reports and tokens are the wall clock's, which may be ahead by `wall_clock_lead`.
  void Advance(Time now, Duration wall_clock_lead = {});

  // Grants all that can be granted, and hands over the effects since the last call.
  std::vector<Effect> Settle();

  Time next_deadline() const;

  // Takes up the queues, the access lists, the labels and the highest priority of `settings`, or
  // fails and changes nothing.
  Status Refresh(const Settings& settings, const User& user);

  // A queue on hold takes submissions but starts none of them, and nor do those beneath it. What
  // runs goes on. Both return its full path.
  Result<std::string> Hold(const std::string& queue, const User& user, const std::string& reason);
  Result<std::string> Release(const std::string& queue, const User& user);

  // A dry run.
  Result<Plan> Foresee(const PlanRequest& request) { return MakePlan(state_, request); }

  Applications& applications() { return applications_; }
  Masters& masters() { return masters_; }
  Nodes& nodes() { return nodes_; }
  Upkeep& upkeep() { return upkeep_; }
  Labels& labels() { return labels_; }
  Recovery& recovery() { return recovery_; }

  // They show all, or just what `viewer` may see. They must not outlive `viewer`.
  Reports reports() const { return {state_, nullptr}; }
  Reports reports(const User& viewer) const { return {state_, &viewer}; }

  // For checkers of invariants.
  const State& state() const { return state_; }

 private:
  // With no `reason`, it releases.
  Result<std::string> SetHold(const std::string& queue, const User& user,
                              const std::optional<std::string>& reason);

  State state_;
  Containers containers_{state_};
  Upkeep upkeep_{state_};
  Suspects suspects_{state_, upkeep_};
  LifeCycle life_cycle_{state_, containers_, suspects_};
  Applications applications_{state_, life_cycle_};
  Masters masters_{state_, containers_, life_cycle_};
  Jams jams_{state_, life_cycle_};
  Labels labels_{state_};
  Recovery recovery_{state_, containers_, life_cycle_, applications_, labels_};
  Nodes nodes_{state_, containers_, life_cycle_, labels_, recovery_, upkeep_};
};

}  // namespace heddle::cluster
