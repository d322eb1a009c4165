#pragma once

#include <optional>
#include <tuple>
#include <vector>

#include <absl/functional/function_ref.h>

#include "scheduler/preemption/balances.h"

namespace heddle::scheduler {

// The containers whose ends would let one more start on `node`.
struct Eviction {
  // Lower is better: AMs last, then the fewest containers, the least room and the least work lost.
  auto Cost() const { return std::tuple(masters, victims.size(), overshoots, memory_mb, -oldest); }

  Node* node = nullptr;
  std::vector<Grant*> victims;
  int masters = 0;
  int overshoots = 0;
  int64_t memory_mb = 0;
  int64_t oldest = std::numeric_limits<int64_t>::max();  // A sequence.
};

// Picks the victims for one container of `size`, for `seat`.
class VictimPicker {
 public:
  struct Terms {
    // The balance that would lose the container, or null if it may not be taken.
    absl::FunctionRef<const Balance*(const Grant&)> payer;
    bool may_overshoot = false;
  };

  VictimPicker(const AppSeat& seat, const Resources& size, Balances& balances, const Terms& terms)
      : seat_(seat), size_(size), balances_(balances), terms_(terms) {}

  // Frees enough on `node`, and then enough in each queue whose maximum stands in the way.
  std::optional<Eviction> Plan(Node& node);

  // Whether a maximum stands in the way.
  bool IsCapped() const;

  // How many containers it has looked at.
  int64_t effort() const { return effort_; }

 private:
  Resources LackIn(const Seat& level) const;
  const std::vector<Grant*>& CandidatesIn(const Seat& level);
  bool Cover(Resources lack, const std::vector<Grant*>& candidates, Eviction& plan);
  Balance AfterLosses(const Balance& payer, const Eviction& plan) const;

  const AppSeat& seat_;
  Resources size_;
  Balances& balances_;
  const Terms& terms_;
  absl::flat_hash_map<const Seat*, std::vector<Grant*>> candidates_;
  int64_t effort_ = 0;
};

}  // namespace heddle::scheduler
