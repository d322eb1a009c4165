#include "scheduler/preemption/preemptor.h"

#include <algorithm>
#include <set>

#include "scheduler/preemption/victims.h"
#include "scheduler/queues/ordering.h"
#include "scheduler/queues/user_limits.h"

namespace heddle::scheduler {
namespace {

// In containers looked at. What is left waits for the next round, so that grants go on meanwhile.
constexpr int64_t kEffortPerRound = 2'000'000;
// How many nodes that would serve are compared: few once one of them needs only one kill.
constexpr int kFewPlans = 8;
constexpr int kManyPlans = 64;

}  // namespace

// One round, in one pool.
class Preemptor::Round {
 public:
  Round(Preemptor& owner, const Pool& pool)
      : owner_(owner),
        pool_(pool),
        policy_(owner.queues_.policy()),
        settings_(policy_.rules().preemption),
        balances_(owner.queues_.root(), pool, policy_) {
    borrowers_.holding = Resources::Unlimited();
  }

  void Run() {
    const QueueSeat& root = owner_.queues_.root().SeatIn(pool_);
    Resources used = root.used();
    if (!pool_.exclusive) used = pool_.capacity - Min(pool_.offered, pool_.capacity);
    is_busy_ = !used.FitsIn(pool_.capacity.Times(settings_.min_utilization));
    std::vector<QueueSeat*> leaves;
    FindLeaves(owner_.queues_.root(), leaves);
    // The one that has the least of its share goes first.
    std::ranges::stable_sort(leaves, {}, [this](const QueueSeat* leaf) {
      const Balance& balance = balances_.Of(*leaf);
      return static_cast<double>(Measure(*leaf, balance.holding)) /
             static_cast<double>(Measure(*leaf, balance.share) + 1);
    });
    for (QueueSeat* leaf : leaves) FeedQueue(*leaf);
    for (const QueueSeat* leaf : leaves) {
      const PreemptionSpec& spec = leaf->queue->spec->preemption;
      if (spec.within && spec.share_patience) FeedWithin(*leaf);
    }
  }

 private:
  using Terms = VictimPicker::Terms;

  void FindLeaves(const Queue& queue, std::vector<QueueSeat*>& leaves) {
    if (queue.running == 0) return;
    for (const auto& [name, child] : queue.children) FindLeaves(*child, leaves);
    if (queue.apps.empty()) return;
    QueueSeat& leaf = *leaves.emplace_back(&queue.SeatIn(pool_));
    const Balance& balance = balances_.Of(leaf);
    if (queue.spec->preemption.may_lose && !balance.holding.FitsIn(balance.share) &&
        (settings_.margin == 0 || !balance.holding.FitsIn(policy_.rules().sizing.Counted(
                                      leaf.guarantee.Times(1 + settings_.margin))))) {
      payers_[&leaf] = &balance;
    }
  }

  std::vector<AppSeat*> Waiting(const QueueSeat& leaf) const {
    std::vector<AppSeat*> seats;
    for (const auto& [sequence, app] : leaf.queue->apps) {
      AppSeat* seat = app->SeatIn(pool_);
      if (seat != nullptr && app->competes() && app->waiting_since != kNever) seats.push_back(seat);
    }
    return seats;
  }

  // Whether one who is below a due now has been so for long enough.
  bool HasStarved(bool is_below, Time& fed_at, Time waiting_since,
                  std::optional<Duration> patience) {
    if (!is_below || !patience) {
      fed_at = owner_.now_;
      return false;
    }
    const Time due = std::max(fed_at, waiting_since) + *patience;
    if (due > owner_.now_) owner_.next_round_ = std::min(owner_.next_round_, due);
    return due <= owner_.now_ && is_busy_;
  }

  void FeedQueue(QueueSeat& leaf) {
    std::vector<AppSeat*> waiting = Waiting(leaf);
    Time waiting_since = owner_.now_;
    for (const AppSeat* seat : waiting) {
      waiting_since = std::min(waiting_since, seat->app->waiting_since);
    }
    const Balance& balance = balances_.Of(leaf);
    const std::array<Policy::Due, 2> dues = policy_.DuesOf(leaf);
    int64_t owed = 0;
    for (size_t i = 0; i < dues.size(); ++i) {
      const int64_t due = Measure(leaf, Min(dues[i].amount, balance.demand));
      const bool is_below = Measure(leaf, balance.holding) < due;
      if (HasStarved(is_below, leaf.fed_at[i], waiting_since, dues[i].patience)) {
        owed = std::max(owed, due);
      }
    }
    if (owed == 0) return;

    const auto payer = [&](const Grant& grant) -> const Balance* {
      if (grant.seat->pool != &pool_) return &borrowers_;
      const auto found = payers_.find(&grant.seat->leaf());
      const bool may_go = !grant.is_master || settings_.may_take_masters;
      return found != payers_.end() && found->first != &leaf && may_go ? found->second : nullptr;
    };
    const Terms terms{payer, settings_.may_overshoot};
    // A hold changes its application's rank, so the applications take turns as they would for room.
    const auto later = [](const AppSeat* a, const AppSeat* b) { return RankOf(*b) < RankOf(*a); };
    std::ranges::make_heap(waiting, later);
    while (!waiting.empty() && Measure(leaf, balance.holding) < owed) {
      std::ranges::pop_heap(waiting, later);
      if (FeedOne(*waiting.back(), balance, terms, hopeless_)) {
        std::ranges::push_heap(waiting, later);
      } else {
        waiting.pop_back();
      }
    }
  }

  void FeedWithin(const QueueSeat& leaf) {
    const std::vector<AppSeat*> waiting = Waiting(leaf);
    if (waiting.empty() || leaf.queue->running < 2) return;
    balances_.ShareOutWithin(leaf);
    const QueueSpec& spec = *leaf.queue->spec;
    for (AppSeat* seat : waiting) {
      const Balance& balance = balances_.Of(*seat);
      const auto is_below = [&] {
        return static_cast<double>(Measure(leaf, balance.holding)) <
               static_cast<double>(Measure(leaf, balance.share)) * spec.preemption.share_threshold;
      };
      if (!HasStarved(is_below(), seat->fed_at, seat->app->waiting_since,
                      spec.preemption.share_patience)) {
        continue;
      }
      const auto payer = [&](const Grant& grant) -> const Balance* {
        if (grant.is_master || &grant.seat->leaf() != &leaf) return nullptr;
        // Among equals, being first in line is no reason to kill.
        const bool may_go = spec.ordering == Ordering::kFair ||
                            grant.seat->app->priority < seat->app->priority ||
                            (grant.seat->parent != seat->parent &&
                             balances_.Of(grant.seat->user()).CanPayInFull(grant.size()));
        return may_go ? &balances_.Of(*grant.seat) : nullptr;
      };
      std::set<Resources> hopeless;
      while (is_below() && FeedOne(*seat, balance, {payer}, hopeless)) {
      }
    }
  }

  // Makes one hold for `seat`, if that leaves `balance` within its share.
  bool FeedOne(AppSeat& seat, const Balance& balance, const Terms& terms,
               std::set<Resources>& hopeless) {
    const App& app = *seat.app;
    if (app.locality_alarm != kNever || effort_ > kEffortPerRound) return false;
    for (const auto& [key, group] : app.asks.wanted()) {
      Hold* reservation = nullptr;
      for (Hold* hold : app.holds) {
        if (hold->key == key && !hold->preempts) reservation = hold;
      }
      if (group.pool != pool_.index || (!group.is_open() && reservation == nullptr) ||
          !(balance.holding + group.size).FitsIn(balance.share) ||
          (reservation == nullptr && !IsWithinShare(seat.user(), policy_.rules().sizing)) ||
          (app.wants_master && owner_.placer_.MasterRefusal(seat, group.size))) {
        continue;
      }
      const std::optional<Eviction> plan = BestPlan(seat, group, terms, hopeless);
      if (!plan) continue;
      if (reservation != nullptr) owner_.holds_.Drop(*reservation);
      owner_.holds_.DropIf(plan->node->holds, [](const Hold& hold) { return !hold.preempts; });
      owner_.holds_.Preempt(seat, key, *plan->node, plan->victims, settings_.grace);
      balances_.AddHolding(seat, group.size);
      for (const Grant* victim : plan->victims) {
        balances_.AddHolding(*victim->seat, Resources() - victim->size());
      }
      return true;
    }
    return false;
  }

  void ListNodes() {
    if (!nodes_.empty()) return;
    for (const auto& [sequence, node] : owner_.nodes_.all()) {
      if (pool_.Contains(*node)) nodes_.push_back(node.get());
    }
  }

  // `hopeless` has the sizes that no node could be cleared for, whoever asked.
  std::optional<Eviction> BestPlan(const AppSeat& seat, const AskTable::Group& group,
                                   const Terms& terms, std::set<Resources>& hopeless) {
    if (hopeless.contains(group.size)) return std::nullopt;
    ListNodes();
    VictimPicker picker(seat, group.size, balances_, terms);
    std::optional<Eviction> best;
    bool tried_all = !picker.IsCapped();
    int plans = 0;
    for (size_t tried = 0; tried < nodes_.size(); ++tried) {
      Node& node = *nodes_[owner_.cursor_++ % nodes_.size()];
      if (!group.size.FitsIn(node.limit)) continue;
      if (!owner_.placer_.MayGo(seat, group, node)) {
        tried_all = tried_all && !node.open;
      } else if (std::optional<Eviction> plan = picker.Plan(node)) {
        if (!best || plan->Cost() < best->Cost()) best = std::move(plan);
        const int enough = best->victims.size() <= 1 ? kFewPlans : kManyPlans;
        if (best->masters == 0 && ++plans >= enough) break;
      }
      if (effort_ + picker.effort() + static_cast<int64_t>(tried) > kEffortPerRound) break;
    }
    effort_ += picker.effort() + (best ? 0 : std::ssize(nodes_));
    if (!best && tried_all) hopeless.insert(group.size);
    return best;
  }

  Preemptor& owner_;
  const Pool& pool_;
  const Policy& policy_;
  const PreemptionSettings& settings_;
  Balances balances_;
  Balance borrowers_;  // They have no share.
  absl::flat_hash_map<const QueueSeat*, const Balance*> payers_;
  std::vector<Node*> nodes_;
  std::set<Resources> hopeless_;
  bool is_busy_ = false;
  int64_t effort_ = 0;
};

Time Preemptor::next_deadline() const {
  const bool is_needed = queues_.policy().rules().preemption.enabled && ranking_.anyone_waits();
  return is_needed ? next_round_ : kNever;
}

bool Preemptor::RunIfDue() {
  if (next_deadline() > now_) return false;
  next_round_ = now_ + queues_.policy().rules().preemption.interval;
  for (const Pool& pool : nodes_.pools()) {
    if (pool.index != Pool::kBorrowed && pool.all.size > 0) Round(*this, pool).Run();
  }
  return true;
}

}  // namespace heddle::scheduler
