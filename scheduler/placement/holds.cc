#include "scheduler/placement/holds.h"

#include <algorithm>

namespace heddle::scheduler {
namespace {

// After a lapse, the others get their turn before the application reserves again.
constexpr std::chrono::seconds kPause{1};
constexpr int kMaxDoublings = 10;

Duration PatienceOf(const App& app) {
  return Holds::kPatience * (1 << std::min(app.lapsed_reservations, kMaxDoublings));
}

bool QueuesHaveRoom(const Hold& hold) {
  for (const Seat* seat = hold.seat->parent; seat != nullptr; seat = seat->parent) {
    if (!seat->is_exempt() && !hold.size.FitsIn(seat->maximum.Beyond(seat->used()))) return false;
  }
  return true;
}

// Whether `amount` has some of a type of which there is a `lack`.
bool Helps(const Resources& amount, const Resources& lack) {
  return Min(amount, lack) != Resources();
}

bool IsStillNeeded(const Grant& victim, const Hold& hold) {
  const Node& node = *hold.node;
  if (victim.node == &node && Helps(victim.size(), node.held.Beyond(node.Free()))) return true;
  for (const Seat* seat = hold.seat->parent; seat != nullptr; seat = seat->parent) {
    if (victim.seat->IsWithin(*seat) && Helps(victim.size(), seat->charged.Beyond(seat->maximum))) {
      return true;
    }
  }
  return false;
}

void Doom(Grant& victim, Hold& hold) {
  victim.doomed_for = &hold;
  hold.victims.push_back(&victim);
  ++victim.seat->app->doomed;
}

}  // namespace

Hold& Holds::Make(AppSeat& seat, const AskKey& key, Node& node, bool preempts, Time deadline) {
  App& app = *seat.app;
  const int64_t sequence = ++made_;
  std::unique_ptr<Hold>& owned = deadlines_[{deadline, sequence}];
  owned = std::make_unique<Hold>(Hold{
      &seat, key, app.asks.wanted().at(key).size, &node, preempts, {}, deadline, now_, sequence});
  Hold& hold = *owned;
  if (std::ssize(pools_) <= seat.pool->index) pools_.resize(seat.pool->index + 1);
  PoolHolds& pool = pools_[seat.pool->index];
  hold.slot = pool.by_age.Add(&hold);
  pool.by_age.Set(hold.slot, {sequence}, hold.size);
  pool.reservations += preempts ? 0 : 1;
  if (app.wants_master) for_masters_.push_back(&hold);
  app.holds.push_back(&hold);
  node.holds.push_back(&hold);
  NoteReadiness(hold);

  app.asks.AddHeld(key, 1);
  nodes_.AddHeld(node, hold.size);
  ranking_.Add(seat, {.amount = hold.size, .holds = 1});
  ranking_.Refresh(app);
  return hold;
}

Hold& Holds::Reserve(AppSeat& seat, const AskKey& key, Node& node) {
  return Make(seat, key, node, false, now_ + PatienceOf(*seat.app));
}

Hold& Holds::Preempt(AppSeat& seat, const AskKey& key, Node& node, std::span<Grant* const> victims,
                     Duration grace) {
  Hold& hold = Make(seat, key, node, true, now_ + std::max(grace, Duration(1)));
  for (Grant* victim : victims) {
    Doom(*victim, hold);
    warned_.push_back(victim->seat->app->id);
  }
  return hold;
}

void Holds::Spare(Grant& victim) {
  std::erase(std::exchange(victim.doomed_for, nullptr)->victims, &victim);
  --victim.seat->app->doomed;
}

void Holds::Drop(Hold& hold) {
  App& app = *hold.seat->app;
  Remove(hold, false);
  ranking_.Reopen(app);
}

void Holds::Remove(Hold& hold, bool is_redeemed) {
  while (!hold.victims.empty()) Spare(*hold.victims.back());
  AppSeat& seat = *hold.seat;
  App& app = *seat.app;
  PoolHolds& pool = pools_[seat.pool->index];
  pool.by_age.Remove(hold.slot);
  pool.ready.erase(hold.sequence);
  pool.reservations -= hold.preempts ? 0 : 1;
  std::erase(for_masters_, &hold);
  std::erase(app.holds, &hold);
  std::erase(hold.node->holds, &hold);

  app.asks.AddHeld(hold.key, -1);
  nodes_.AddHeld(*hold.node, Resources() - hold.size);
  ranking_.Add(seat, -Ranking::Charge{.amount = hold.size, .holds = 1}, /*may_open=*/!is_redeemed);
  deadlines_.erase({hold.deadline, hold.sequence});
}

void Holds::Redeem(Hold& hold, const Node& node) {
  hold.seat->app->lapsed_reservations = 0;
  // It may be taking room that was freed for a neighbour, who then needs its victims.
  const auto heir = std::ranges::find_if(
      node.holds, [&](const Hold* other) { return other != &hold && other->preempts; });
  if (hold.node == &node && heir != node.holds.end()) {
    for (Grant* victim : std::vector(hold.victims)) {
      Spare(*victim);
      Doom(*victim, **heir);
    }
    SetDeadline(**heir, std::max((*heir)->deadline, hold.deadline));
  }
  Remove(hold, true);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): dropping changes the caller's list.
void Holds::DropIf(std::vector<Hold*> holds, absl::FunctionRef<bool(const Hold&)> condition) {
  for (Hold* hold : holds) {
    if (condition(*hold)) Drop(*hold);
  }
}

void Holds::SetDeadline(Hold& hold, Time deadline) {
  auto entry = deadlines_.extract({hold.deadline, hold.sequence});
  entry.key().first = hold.deadline = deadline;
  deadlines_.insert(std::move(entry));
}

void Holds::NoteReadiness(Hold& hold) {
  std::map<int64_t, Hold*>& ready = pools_[hold.seat->pool->index].ready;
  if (hold.size.FitsIn(hold.node->Free())) {
    ready[hold.sequence] = &hold;
  } else {
    ready.erase(hold.sequence);
  }
}

void Holds::OnNodeChanged(Node& node, const Resources& change) {
  for (Hold* hold : node.holds) {
    const Resources lacked = hold->size.Beyond(node.Free() + change);
    if (Helps(Resources().Beyond(change), lacked)) hold->progress_at = now_;
    NoteReadiness(*hold);
  }
}

std::pair<Hold*, Node*> Holds::FindRipe(const Pool& pool,
                                        absl::FunctionRef<Node*(const Hold&, Where)> place) const {
  if (pool.index >= std::ssize(pools_)) return {};
  for (const auto& [sequence, hold] : pools_[pool.index].ready) {
    if (!QueuesHaveRoom(*hold)) continue;
    if (Node* node = place(*hold, Where::kOwnNode)) return {hold, node};
  }
  const Resources* least = pools_[pool.index].by_age.bound();
  if (least == nullptr || !least->FitsIn(pool.offered)) return {};
  // Only a node that has gained room can have become large enough, unless a queue stood in the way.
  const bool only_fresh = !pool.all_fresh && ranking_.scope(pool) == nullptr;
  if (only_fresh && !least->FitsIn(pool.MostFresh())) return {};
  const std::optional<Resources> most_offered =
      only_fresh ? pool.MostFresh() : nodes_.MostOffered(pool);
  if (!most_offered) return {};
  Node* node = nullptr;
  Hold* ripe = pools_[pool.index].by_age.Find(*most_offered, [&](const Hold& hold) {
    if (QueuesHaveRoom(hold))
      node = place(hold, only_fresh ? Where::kFreshNodes : Where::kAllNodes);
    return node != nullptr;
  });
  return {ripe, node};
}

Grant* Holds::NextVictim() {
  for (const auto& [when, hold] : deadlines_) {
    if (when.first > now_) break;
    while (!hold->victims.empty()) {
      Grant& victim = *hold->victims.front();
      Spare(victim);
      if (IsStillNeeded(victim, *hold)) return &victim;
    }
  }
  return nullptr;
}

bool Holds::Expire() {
  bool dropped = false;
  while (next_deadline() <= now_) {
    Hold& hold = *deadlines_.begin()->second;
    App& app = *hold.seat->app;
    if (const Time later = hold.progress_at + PatienceOf(app); !hold.preempts && later > now_) {
      SetDeadline(hold, later);
      continue;
    }
    if (!hold.preempts) {
      ++app.lapsed_reservations;
      app.may_reserve_at = now_ + kPause;
      lapsed_at_ = now_;
    }
    Drop(hold);
    dropped = true;
  }
  return dropped;
}

std::vector<Hold*> Holds::All() const {
  std::vector<Hold*> all;
  for (const auto& [when, hold] : deadlines_) all.push_back(hold.get());
  return all;
}

}  // namespace heddle::scheduler
