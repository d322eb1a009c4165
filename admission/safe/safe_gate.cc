#include "admission/safe/safe_gate.h"

#include <algorithm>
#include <set>

#include "admission/safe/habits.h"
#include "admission/safe/pacer.h"
#include "admission/safe/task_room.h"
#include "admission/safe/turns.h"
#include "scheduler/placement/gangs.h"
#include "scheduler/queues/master_lines.h"

namespace heddle::admission {
namespace {

using scheduler::AdmissionGate;
using scheduler::App;
using scheduler::AppSeat;
using scheduler::Node;
using scheduler::WaitReason;

// An AM that has asked for nothing by then may never do so, and should not keep others out.
constexpr std::chrono::seconds kToAskFromLaunch{30};
constexpr std::chrono::seconds kToAskFromRegistering{5};
constexpr std::chrono::seconds kTurnsInterval{5};

class SafeGate : public AdmissionGate {
 public:
  explicit SafeGate(const View& view) : view_(view) {}

  std::optional<WaitReason> Refusal(const AppSeat& seat, const Resources& size) const override {
    if (auto refusal = turns_.Refusal(seat)) return refusal;
    if (const auto lack = room_.LackFor(seat, size, NeedsBefore(seat))) return lack->Reason();
    return turns_.IsTurnOf(*seat.app) ? std::nullopt : pacer_.Refusal(seat, size);
  }

  std::optional<WaitReason> RefusalOn(const Node& node, const AppSeat& seat,
                                      const Resources& size) const override {
    const auto lack = room_.LackOn(node, seat, size, NeedsBefore(seat));
    return lack ? std::optional(lack->Reason()) : std::nullopt;
  }

  void OnRefused(const AppSeat& seat, const WaitReason& reason) override {
    if (reason.kind == WaitReason::Kind::kPace) pacer_.Hold(seat, reason);
  }

  Wakeups TakeWakeups() override {
    Wakeups wakeups{std::exchange(eased_, false), pacer_.TakeReleased()};
    if (std::exchange(turns_changed_, false)) turns_.AddHolders(wakeups.heads);
    return wakeups;
  }

  void OnNodeChanged(const Node& node) override { Ease(room_.Update(node)); }
  void OnNodeRemoved(const Node& node) override {
    room_.Remove(node);
    Ease(true);  // A task that only this node could hold no longer counts.
  }

  void OnChanged(const App& app) override {
    const bool has_asked = app.record.asked_at != kNever;
    if (app.MasterSeat() == nullptr && !has_asked) return;
    const auto [entry, is_new] = admitted_.try_emplace(app.sequence, Admitted{&app});
    Admitted& admitted = entry->second;
    if (is_new) {
      Ease(turns_.EndTurnOf(app));
      // Its AM may have taken the room of a child, which then holds no launcher back.
      Ease(app.MasterSeat() != nullptr && room_.HasLaunchers(app.MasterSeat()->Root()));
    }

    const Time deadline = has_asked ? Time() : DeadlineToAsk(app);
    const bool is_starting = deadline > view_.now;
    if (StopWaitingFor(admitted) && !is_starting && !app.is_launcher()) {
      habits_.LearnStart(app, view_.now);
      Ease(true);  // What is expected of others has changed.
    }
    if (is_starting) starting_.emplace(admitted.ask_by = deadline, app.sequence);
    Ease(room_.SetNeeds(app, NeedsOf(app, is_starting)));
    pacer_.Enter(app, is_starting);
  }

  void OnLeaving(const App& app) override {
    if (auto admitted = admitted_.extract(app.sequence)) StopWaitingFor(admitted.mapped());
    Ease(room_.Forget(app));
    Ease(turns_.EndTurnOf(app));
    pacer_.Leave(app);
  }

  void OnAttemptEnded(const App& app) override {
    if (app.record.launched_at == kNever) return;
    turns_.OnMasterEnded(app, view_.now);
    if (app.record.registered_at != kNever && app.record.sizes.empty() && !app.is_launcher()) {
      habits_.LearnStart(app, view_.now);
    }
  }

  void OnRemoved(const App& app) override {
    turns_.Forget(app);
    habits_.LearnEnd(app, view_.now);
  }

  void Advance() override {
    while (!starting_.empty() && starting_.begin()->first <= view_.now) {
      OnChanged(*admitted_.at(starting_.begin()->second).app);
    }
    if (TurnsDeadline() <= view_.now) ReviewTurns();
    pacer_.Advance();
  }

  Time next_deadline() const override {
    return std::min({starting_.empty() ? kNever : starting_.begin()->first, TurnsDeadline(),
                     pacer_.next_deadline()});
  }

 private:
  struct Admitted {
    const App* app = nullptr;
    Time ask_by = kNever;  // Its key in `starting_`.
  };

  void Ease(bool condition) { eased_ = eased_ || condition; }

  // Returns whether it was starting.
  bool StopWaitingFor(Admitted& admitted) {
    return starting_.erase({std::exchange(admitted.ask_by, kNever), admitted.app->sequence}) > 0;
  }

  Time DeadlineToAsk(const App& app) const {
    if (app.record.registered_at != kNever) return app.record.registered_at + kToAskFromRegistering;
    const std::chrono::duration<double> usual(habits_.Of(app).startup_seconds.value_or(0));
    return app.record.launched_at +
           std::max<Duration>(kToAskFromLaunch, std::chrono::round<Duration>(2 * usual));
  }

  // The task that earlier runs of its job had, unless waiting for that has been in vain.
  std::optional<Resources> LearnedTask(const App& app) const {
    const Expectation expected = habits_.Of(app);
    return expected.is_own && !turns_.HasLapsed(app) ? expected.task : std::nullopt;
  }

  // In the pool of its AM, which is yet to start.
  std::vector<Sizes> NeedsBefore(const AppSeat& seat) const {
    const App& app = *seat.app;
    std::vector<Sizes> needs = {{}, {view_.queues.policy().rules().sizing.minimum}};
    for (const auto& [master, task] : app.profile.child_needs) needs.push_back({master, task});
    for (const auto& [pool, size] : app.record.sizes) {
      if (pool == seat.pool->index) needs.push_back({size});
    }
    const auto learned = app.record.sizes.empty() ? LearnedTask(app) : std::nullopt;
    if (learned) needs.push_back({*learned});
    return needs;
  }

  // Until it asks, a job that has not run before is guessed to have tasks as large as its AM.
  std::vector<TaskRoom::Need> NeedsOf(const App& app, bool is_starting) const {
    std::vector<TaskRoom::Need> needs;
    for (const auto& [pool, size] : app.record.sizes) {
      needs.push_back({app.SeatIn(view_.nodes.pools()[pool]), {size}});
    }
    const AppSeat* seat = app.MasterSeat();
    if (seat == nullptr) return needs;
    for (const auto& [master, task] : app.profile.child_needs)
      needs.push_back({seat, {master, task}});
    if (needs.empty() && !app.profile.gang) {
      needs.push_back({seat, {view_.queues.policy().rules().sizing.minimum}});
      if (is_starting) needs.push_back({seat, {LearnedTask(app).value_or(seat->masters)}});
    }
    return needs;
  }

  Time TurnsDeadline() const { return view_.lines.empty() ? kNever : review_turns_at_; }

  // Where the AM of `app`, which heads a line, lacks room.
  const scheduler::Seat* LackingFor(const App& app) const {
    const AppSeat& seat = app.SeatForMaster();
    const Resources& size = app.master_ask().size;
    if (view_.queues.policy().MasterRefusal(seat.user(), size)) return nullptr;
    if (const auto lack = room_.LackFor(seat, size, NeedsBefore(seat))) return lack->seat;
    return view_.gangs.ShortOfRoom(seat, size);
  }

  void ReviewTurns() {
    review_turns_at_ = view_.now + kTurnsInterval;
    const auto is_overdue = [this](const App& app) {
      return app.waiting_since <= view_.now - Turns::kPatience;
    };
    std::vector<Turns::Claim> claims;
    view_.lines.ForEachHead([&](const App& app) {
      const scheduler::Seat* seat = is_overdue(app) ? LackingFor(app) : nullptr;
      if (seat != nullptr) claims.push_back({&app, seat});
    });
    for (const auto& [sequence, admitted] : admitted_) {
      const auto lack = is_overdue(*admitted.app) ? room_.LackOf(*admitted.app) : std::nullopt;
      if (lack) claims.push_back({admitted.app, lack->seat});
    }
    Ease(turns_.Review(claims, view_.now));
    turns_changed_ = true;
  }

  const View view_;
  Habits habits_;
  TaskRoom room_;
  Turns turns_;
  Pacer pacer_{view_, habits_};
  std::map<int64_t, Admitted> admitted_;  // By sequence.
  std::set<std::pair<Time, int64_t>> starting_;
  Time review_turns_at_;
  bool eased_ = false;
  bool turns_changed_ = false;
};

}  // namespace

std::unique_ptr<AdmissionGate> MakeSafeGate(const AdmissionGate::View& view) {
  return std::make_unique<SafeGate>(view);
}

}  // namespace heddle::admission
