#include "scheduler/preemption/victims.h"

#include <algorithm>

namespace heddle::scheduler {
namespace {

// How much of `lack` it would cover: 1 for each type that it covers whole.
double Usefulness(const Resources& size, const Resources& lack) {
  double sum = 0;
  for (int type = 0; type < Resources::kMaxTypes; ++type) {
    if (lack[type] == 0) continue;
    sum += static_cast<double>(std::min(size[type], lack[type])) / static_cast<double>(lack[type]);
  }
  return sum;
}

// An AM takes all of its application with it.
Resources LossFrom(const Grant& grant) {
  return grant.is_master ? grant.seat->used() : grant.size();
}

}  // namespace

Resources VictimPicker::LackIn(const Seat& level) const {
  if (level.is_exempt() && level.holds == 0) return {};
  return size_.Beyond(level.maximum.Beyond(balances_.Of(level).holding));
}

bool VictimPicker::IsCapped() const {
  for (const Seat* level = seat_.parent; level != nullptr; level = level->parent) {
    if (LackIn(*level) != Resources()) return true;
  }
  return false;
}

std::optional<Eviction> VictimPicker::Plan(Node& node) {
  // Reservations give way, but earlier preemptions keep what they are freeing.
  Resources free = node.Free();
  for (const Hold* hold : node.holds) {
    if (hold->preempts) free -= hold->size;
  }
  for (const Grant* grant : node.grants) {
    if (grant->doomed_for != nullptr) free += grant->size();
  }
  effort_ += std::ssize(node.grants) + 1;
  Eviction plan{&node};
  if (!Cover(size_.Beyond(free), node.grants, plan)) return std::nullopt;

  for (const Seat* level = seat_.parent; level != nullptr; level = level->parent) {
    Resources lack = LackIn(*level);
    for (const Grant* victim : plan.victims) {
      if (victim->seat->IsWithin(*level)) lack = lack.Beyond(victim->size());
    }
    if (lack != Resources() && !Cover(lack, CandidatesIn(*level), plan)) return std::nullopt;
  }
  return plan;
}

const std::vector<Grant*>& VictimPicker::CandidatesIn(const Seat& level) {
  const auto [entry, is_new] = candidates_.try_emplace(&level);
  std::vector<Grant*>& candidates = entry->second;
  if (!is_new) return candidates;
  const Seat& queue = level.kind == Seat::Kind::kQueue ? level : *level.parent;
  ForEachApp(*static_cast<const QueueSeat&>(queue).queue, [&](const App& app) {
    effort_ += std::ssize(app.grants);
    for (Grant* grant : app.grants) {
      if (grant->seat->IsWithin(level) && terms_.payer(*grant) != nullptr) {
        candidates.push_back(grant);
      }
    }
  });
  return candidates;
}

Balance VictimPicker::AfterLosses(const Balance& payer, const Eviction& plan) const {
  Balance after = payer;
  for (const Grant* victim : plan.victims) {
    if (terms_.payer(*victim) == &payer) after.holding -= victim->size();
  }
  return after;
}

// Takes the most useful container until nothing is lacking, and of those that would finish the job
// the smallest. Where one type is lacking, no fewer containers would do.
bool VictimPicker::Cover(Resources lack, const std::vector<Grant*>& candidates, Eviction& plan) {
  while (lack != Resources()) {
    Grant* best = nullptr;
    std::tuple<bool, bool, double, bool, int64_t, int64_t> best_cost;
    effort_ += std::ssize(candidates);
    for (Grant* grant : candidates) {
      const double usefulness = Usefulness(grant->size(), lack);
      if (grant->doomed_for != nullptr || usefulness == 0) continue;
      const Balance* payer = terms_.payer(*grant);
      if (payer == nullptr || std::ranges::count(plan.victims, grant) > 0) continue;
      const Balance after = AfterLosses(*payer, plan);
      const bool overshoots = !after.CanPayInFull(LossFrom(*grant));
      if (overshoots && !(terms_.may_overshoot && after.CanPay(grant->size()))) continue;
      const std::tuple cost(grant->is_master, grant->seat->pool->index != Pool::kBorrowed,
                            -usefulness, overshoots, grant->size().memory_mb(), -grant->sequence);
      if (best == nullptr || cost < best_cost) std::tie(best, best_cost) = std::tie(grant, cost);
    }
    if (best == nullptr) return false;
    plan.victims.push_back(best);
    plan.masters += best->is_master ? 1 : 0;
    plan.overshoots += std::get<3>(best_cost) ? 1 : 0;
    plan.memory_mb += best->size().memory_mb();
    plan.oldest = std::min(plan.oldest, best->sequence);
    lack = lack.Beyond(best->size());
  }
  return true;
}

}  // namespace heddle::scheduler
