#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "scheduler/queues/queue.h"
#include "scheduler/wait_reason.h"

namespace heddle::admission {

// Sees that small AMs cannot keep a large need out for ever. An application that has long lacked
// room beneath some seat gets its turn there: no other AM starts until it has the room.
//
// The AMs in its way may be services that never end. So a turn lapses if none ends for a while, and
// comes again, with twice the patience, only when one of them has.
class Turns {
 public:
  // Before an application's first turn, and in it.
  static constexpr std::chrono::seconds kPatience{60};

  struct Claim {
    const scheduler::App* app = nullptr;
    const scheduler::Seat* seat = nullptr;
  };

  // Takes all who have lacked room for kPatience. Returns whether any turn has ended.
  bool Review(std::span<const Claim> claims, Time now);

  std::optional<scheduler::WaitReason> Refusal(const scheduler::AppSeat& seat) const;
  bool IsTurnOf(const scheduler::App& app) const;
  void AddHolders(std::vector<const scheduler::App*>& apps) const {
    for (const auto& [seat, turn] : turns_) apps.push_back(turn.app);
  }
  bool HasLapsed(const scheduler::App& app) const { return lapses_.contains(&app); }

  // Returns whether it had a turn.
  bool EndTurnOf(const scheduler::App& app);
  void OnMasterEnded(const scheduler::App& app, Time now);
  void Forget(const scheduler::App& app) { lapses_.erase(&app); }

 private:
  struct Turn {
    const scheduler::App* app = nullptr;
    Time progress_at;
  };

  struct Lapses {
    int count = 0;
    Time last;  // Cleared when an AM that was there then has ended.
  };

  bool MayHaveTurn(const Claim& claim, Time now) const;

  absl::flat_hash_map<const scheduler::Seat*, Turn> turns_;
  absl::flat_hash_map<const scheduler::App*, Lapses> lapses_;
  Time rest_until_;
};

}  // namespace heddle::admission
