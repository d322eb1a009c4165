#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/status.h"
#include "scheduler/admission_gate.h"
#include "scheduler/diagnosis.h"
#include "scheduler/node_index.h"
#include "scheduler/placement/placer.h"
#include "scheduler/policy.h"
#include "scheduler/preemption/preemptor.h"
#include "scheduler/queues/run_limits.h"

namespace heddle::scheduler {

// Decides who gets the next container, and on which node. It knows nothing of attempts or
// protocols. Change its inputs, release each NextVictim(), then call Next() until that has nothing.
//
// It owns the Nodes and Apps that it hands out. They are valid until removed.
class Scheduler {
 public:
  // A new container, or one that has grown.
  struct Award {
    Grant* grant = nullptr;
    std::optional<Resources> growth;
  };

  Scheduler(std::shared_ptr<const Policy> policy, NodeChoice node_choice,
            AdmissionGate::Factory make_gate, Time now);

  // Takes up the queues of a policy of the same kind, or fails and changes nothing.
  Status Reconfigure(std::shared_ptr<const Policy> policy);
  // Beneath them, an application that has never had an AM waits. The others go on.
  void SetHeldQueues(HeldQueues queues);

  void Advance(Time now);
  Time next_deadline() const;

  // The pool of `label` must have no node.
  Pool& DefineLabel(const std::string& label, bool exclusive);
  Node& AddNode(const NodeId& id, const std::string& rack, const Resources& capacity, int pool);
  void SetOpen(Node& node, bool open);
  // What its containers hold beyond `size` counts as capacity until they end. Out of service, all
  // that they hold does, and it must be closed.
  void Refit(Node& node, const Resources& size, bool in_service);
  // Its containers then count in the new pool.
  void Relabel(Node& node, int pool);
  // It must be empty.
  void RemoveNode(Node& node);

  // `parent` is the one that the profile names. It counts as a launcher from now on.
  App& AddApp(const ApplicationId& id, Queue& leaf, const std::string& user, int priority,
              Profile profile, App* parent);
  void Move(App& app, Queue& leaf);
  void SetPriority(App& app, int priority);
  // Between attempts: it gives up its place among those that may run, to any who wait for one.
  void StepBack(App& app);
  // What it holds and first asks for is a gang from now on.
  static void TakeForGang(App& app);
  // Its attempt must have ended, and it must hold nothing.
  void RemoveApp(App& app);

  // After a restart. What runs on nodes of this much capacity is not known yet, so nothing is
  // granted that could then turn out to be too much.
  void SetUnheard(const Resources& capacity);
  const Resources& unheard() const { return placer_.unheard(); }
  // It was running, and does so whatever the limits now are.
  void Resume(App& app);
  // Counts a container that runs already. Its node, ask and `is_master` must be filled in.
  void Reinstate(App& app, Grant& grant);

  // Sizes must be rounded already. An AM's rows have one size, and a total of one.
  void AskForMaster(App& app, std::span<const Ask> rows);
  void NoteRegistered(App& app);
  void NoteProgress(App& app) const { app.record.last_active = now_; }
  void AskForTasks(App& app, std::span<const Ask> rows);
  void Blacklist(App& app, std::span<const std::string> additions,
                 std::span<const std::string> removals);
  void CancelAsks(App& app);
  // Drops its asks and its blacklist. What it holds stays until released.
  void EndAttempt(App& app);

  // Gives up what `size` leaves out at once, and asks for what it adds, in place of any earlier
  // ask.
  void Resize(Grant& grant, const Resources& size);

  // A container to preempt now.
  Grant* NextVictim() { return holds_.NextVictim(); }
  // The applications that have had a container marked for preemption since the last call.
  std::vector<ApplicationId> TakeWarned() { return holds_.TakeWarned(); }

  // Makes the next grant, if anything that is wanted fits and is allowed. `make` gives a blank
  // Grant to fill in, which must last until Release().
  using MakeGrant = absl::FunctionRef<Grant&(const App&)>;
  Award Next(MakeGrant make);
  // With `ask_again`, the container is wanted once more.
  void Release(Grant& grant, bool ask_again);

  // What the AM is told that it could still get.
  Resources Headroom(const App& app) const;
  std::optional<WaitReason> Why(const App& app) const { return diagnosis_.Why(app); }
  // The configured maximum, or less if no node is that large.
  Resources LargestContainer() const;

  const Policy& policy() const { return queues_.policy(); }
  const Sizing& sizing() const { return policy().rules().sizing; }
  QueueTree& queues() { return queues_; }
  const QueueTree& queues() const { return queues_; }
  const NodeIndex& nodes() const { return nodes_; }
  const MasterLines& lines() const { return lines_; }
  const RunLimits& run_limits() const { return run_limits_; }
  const Placer& placer() const { return placer_; }
  const std::map<int64_t, App>& apps() const { return apps_; }
  bool anyone_waits() const { return ranking_.anyone_waits(); }
  int waiting_apps() const { return ranking_.waiting_apps(); }
  int waiting_for_masters() const { return waiting_for_masters_; }

 private:
  void NoteResized(const Node& node, const Resources& change);
  void Reallot();
  void FollowUse(Node& node) {
    if (node.is_shrinking) Refit(node, node.size, node.in_service);
  }
  void Review();
  void MakeWayForChildren();
  void Suspend(App& app);
  void Readmit(App& app);
  void JoinLine(const App& app);
  void LeaveLine(const App& app);
  Award Commit(const Placer::Choice& choice, MakeGrant make);
  void List(App& app, Grant& grant);
  AppSeat& SeatFor(App& app, const Grant& grant);
  void Book(Grant& grant, const Resources& amount, int containers);
  static void SetGrowth(Grant& grant, const Resources& growth);
  AppSeat& AskIn(App& app, int pool);
  void OnAsksChanged(App& app, bool reopen = true);
  void Start(std::span<App* const> apps);
  void Adopt(App& parent, App& child);
  void Unseat(App& app);
  void Reseat(App& app);

  Time now_;
  NodeIndex nodes_;
  QueueTree queues_;
  Ranking ranking_{queues_, nodes_, now_};
  RunLimits run_limits_{queues_};
  MasterLines lines_{ranking_};
  Holds holds_{nodes_, ranking_, now_};
  Gangs gangs_{nodes_, ranking_};
  std::unique_ptr<AdmissionGate> gate_;
  Placer placer_{queues_, nodes_, *gate_, ranking_, lines_, holds_, gangs_, now_};
  Preemptor preemptor_{queues_, nodes_, ranking_, placer_, holds_, now_};
  Diagnosis diagnosis_{queues_, nodes_, lines_, run_limits_, placer_, now_};

  std::map<int64_t, App> apps_;  // By sequence.
  int64_t apps_added_ = 0;
  int64_t grants_made_ = 0;
  int waiting_for_masters_ = 0;

  // Nodes that come or go change every queue's guarantee. That is worked out once they add up to a
  // hundredth of a pool, or else after a second.
  double drift_ = 0;
  Time reallot_at_ = kNever;

  bool masters_relaxed_ = false;  // An AM that was refused may now be allowed.
  bool masters_changed_ = false;  // One that has room held for it may now be refused.
};

}  // namespace heddle::scheduler
