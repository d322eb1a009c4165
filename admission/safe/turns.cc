#include "admission/safe/turns.h"

#include <algorithm>

namespace heddle::admission {

using scheduler::App;
using scheduler::AppSeat;
using scheduler::Earlier;
using scheduler::Seat;
using scheduler::WaitReason;

namespace {

constexpr int kMaxDoublings = 10;
// After a lapse, so that many hopeless claims in a row cannot keep the cluster shut.
constexpr auto kRest = 4 * Turns::kPatience;

}  // namespace

bool Turns::MayHaveTurn(const Claim& claim, Time now) const {
  const auto lapses = lapses_.find(claim.app);
  return now >= rest_until_ && (lapses == lapses_.end() || lapses->second.last == Time());
}

bool Turns::Review(std::span<const Claim> claims, Time now) {
  absl::flat_hash_map<const Seat*, Turn> next;
  size_t kept = 0;
  for (const Claim& claim : claims) {
    const auto old = turns_.find(claim.seat);
    if (old == turns_.end() || old->second.app != claim.app) continue;
    const auto lapses = lapses_.find(claim.app);
    const int doublings =
        lapses == lapses_.end() ? 0 : std::min(lapses->second.count, kMaxDoublings);
    if (now < old->second.progress_at + kPatience * (1 << doublings)) {
      kept += next.insert(*old).second ? 1 : 0;
    } else {
      lapses_[claim.app] = {doublings + 1, now};
      rest_until_ = now + kRest;
    }
  }
  const bool any_ended = kept < turns_.size();
  turns_ = next;
  for (const Claim& claim : claims) {
    if (next.contains(claim.seat) || !MayHaveTurn(claim, now)) continue;
    Turn& turn = turns_[claim.seat];
    if (turn.app == nullptr || Earlier()(claim.app, turn.app)) turn = {claim.app, now};
  }
  return any_ended;
}

std::optional<WaitReason> Turns::Refusal(const AppSeat& seat) const {
  const App& app = *seat.app;
  // A launcher cannot leave until its children have run.
  if (turns_.empty() || app.is_child() || IsTurnOf(app)) return std::nullopt;
  for (const Seat* level = seat.parent; level != nullptr; level = level->parent) {
    const auto turn = turns_.find(level);
    if (turn == turns_.end()) continue;
    const App& ahead = *turn->second.app;
    if (app.priority > ahead.priority || (ahead.is_launcher() && !app.is_launcher())) continue;
    WaitReason reason{.kind = WaitReason::Kind::kTurn, .ahead = ahead.id};
    reason.NameMaximum(*level);
    return reason;
  }
  return std::nullopt;
}

bool Turns::IsTurnOf(const App& app) const {
  return std::ranges::any_of(turns_, [&](const auto& turn) { return turn.second.app == &app; });
}

bool Turns::EndTurnOf(const App& app) {
  const size_t before = turns_.size();
  absl::erase_if(turns_, [&](const auto& turn) { return turn.second.app == &app; });
  return turns_.size() < before;
}

void Turns::OnMasterEnded(const App& app, Time now) {
  for (auto& [seat, turn] : turns_) {
    const auto is_beneath = [seat = seat](const auto& own) { return own->IsWithin(*seat); };
    if (std::ranges::any_of(app.seats, is_beneath)) turn.progress_at = now;
  }
  for (auto& [waiter, lapses] : lapses_) {
    if (app.record.launched_at <= lapses.last) lapses.last = {};
  }
}

}  // namespace heddle::admission
