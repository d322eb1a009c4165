#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include "admission/safe/habits.h"
#include "admission/safe/load.h"
#include "scheduler/admission_gate.h"

namespace heddle::admission {

// An AM whose tasks cannot run only takes room from tasks that could. So one more starts only if
// there will be room for its tasks by the time that it asks for them.
//
// That is judged within a "scope": the AM's leaf queue, or its user's part of that. The room in
// sight is what is free or due to the scope, and what its tasks will give back during an AM's
// start-up. Against that stand the tasks that wait there, and those expected of AMs that have not
// asked yet.
class Pacer {
 public:
  Pacer(const scheduler::AdmissionGate::View& view, const Habits& habits)
      : view_(view), habits_(habits) {}

  std::optional<scheduler::WaitReason> Refusal(const scheduler::AppSeat& seat,
                                               const Resources& size) const;

  // Its line has been stopped. The refusal stands until TakeReleased() names it.
  void Hold(const scheduler::AppSeat& seat, const scheduler::WaitReason& reason);
  std::vector<const scheduler::App*> TakeReleased() { return std::exchange(released_, {}); }

  // It holds an AM, or tasks with no AM. Until it has asked, it is `starting`.
  void Enter(const scheduler::App& app, bool is_starting);
  void Leave(const scheduler::App& app);

  void Advance();
  Time next_deadline() const { return held_.empty() ? kNever : review_at_; }

 private:
  // What the applications of a scope that have asked will leave of its room, or lack.
  struct Outlook {
    Time made_at = kNever;
    int priority = 0;
    bool has_same_members = true;
    Load returned;
    std::vector<Load> backlogs;
    int busy = 0;  // Applications that hold tasks.
    Time last_active;
  };

  struct Scope {
    std::map<int64_t, const scheduler::AppSeat*> members;  // By sequence.
    Load expected;                                         // Of those that are starting.
    int starting = 0;
    mutable Outlook outlook;
  };

  struct Member {
    std::vector<const scheduler::AppSeat*> seats;
    const scheduler::AppSeat* starting = nullptr;  // The seat of its AM, until it has asked.
    Load expected;
  };

  struct Held {
    const scheduler::Seat* scope = nullptr;
    scheduler::WaitReason reason;
  };

  // With `is_settled`, no task that waits can use the room that is free.
  std::optional<scheduler::WaitReason> Judge(const scheduler::AppSeat& seat, const Resources& size,
                                             bool is_settled) const;
  Load FreeRoom(const scheduler::AppSeat& seat, const Scope& scope, bool with_dues) const;
  const Outlook& OutlookOf(const Scope& scope, const scheduler::AppSeat& newcomer,
                           const Expectation& of_newcomer) const;
  void AddBacklogs(const scheduler::AppSeat& seat, const Expectation& expected, double part_at_once,
                   Outlook& outlook) const;
  Load DemandOf(const scheduler::AppSeat& seat) const;
  Load Weigh(Resources amounts) const;
  void Count(const Member& member, int change);
  void Release(const scheduler::App& app);
  void ReviewSoon();

  const scheduler::AdmissionGate::View view_;
  const Habits& habits_;
  absl::node_hash_map<const scheduler::Seat*, Scope> scopes_;  // Leaves and their users alike.
  absl::flat_hash_map<const scheduler::App*, Member> members_;
  absl::flat_hash_map<const scheduler::Pool*, Load> expected_;

  absl::flat_hash_map<const scheduler::App*, Held> held_;
  absl::flat_hash_map<const scheduler::Seat*, std::set<const scheduler::App*, scheduler::Earlier>>
      held_in_;
  std::vector<const scheduler::App*> released_;
  // They were released at `reviewed_at_`, on grounds that hold only for that instant.
  absl::flat_hash_set<const scheduler::App*> cleared_;
  Time reviewed_at_;
  Time review_at_;
};

}  // namespace heddle::admission
